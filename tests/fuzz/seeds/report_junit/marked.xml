<?xml version="1.0"?>
<testsuite name="s" file="s.js"><properties><property name="testpipe.shard" value="1/2"/><property name="testpipe.batch" value="a.1"/><property name="testpipe.config" value="c"/></properties>
<error message="outside"/><testsuite name="inner"><testcase name="t" status="run"><flakyFailure message="m"><stackTrace>at A.b(A.java:1)</stackTrace></flakyFailure>
<system-out><![CDATA[[[ATTACHMENT|a.png]]]]>&#27;[0m</system-out></testcase></testsuite><system-err>e</system-err></testsuite>
