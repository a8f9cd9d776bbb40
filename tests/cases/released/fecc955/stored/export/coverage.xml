<?xml version="1.0" encoding="utf-8"?>
<!-- Written by testpipe. -->
<coverage version="0.1.0" timestamp="0" lines-valid="4" lines-covered="3" branches-valid="2" branches-covered="1" line-rate="0.7500" branch-rate="0.5000" complexity="0">
<sources><source>.</source></sources>
<packages>
<package name="src" line-rate="0.7500" branch-rate="0.5000" complexity="0">
<classes>
<class name="kiln.c" filename="src/kiln.c" line-rate="0.6667" branch-rate="0.5000" complexity="0">
<methods><method name="heat" signature="" line-rate="1.0000" branch-rate="0.0000" complexity="0">
<lines><line number="3" hits="2"/></lines></method>
<method name="cool" signature="" line-rate="0.0000" branch-rate="0.0000" complexity="0">
<lines><line number="9" hits="0"/></lines></method>
</methods>
<lines>
<line number="3" hits="2"/>
<line number="4" hits="2" branch="true" condition-coverage="50% (1/2)"/>
<line number="9" hits="0"/>
</lines></class>
<class name="öl.c" filename="src/öl.c" line-rate="1.0000" branch-rate="0.0000" complexity="0">
<methods></methods>
<lines>
<line number="1" hits="1"/>
</lines></class>
</classes></package>
</packages>
</coverage>
