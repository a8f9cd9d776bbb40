<?xml version="1.0" encoding="utf-8"?>
<test-run id="0" testcasecount="3" result="Failed" total="3" passed="1" failed="1" skipped="1" duration="1.4">
  <test-suite type="Assembly" name="Shop.Tests.dll" fullname="/shop/bin/Shop.Tests.dll" result="Failed" site="Child">
    <properties><property name="_PID" value="77" /></properties>
    <failure><message>One or more child tests had errors</message></failure>
    <test-suite type="TestFixture" name="CartTests" fullname="Shop.CartTests" result="Failed" label="Error" site="TearDown">
      <failure><message>TearDown : IOException</message></failure>
      <test-case name="Adds(&quot;café&quot;)" fullname="Shop.CartTests.Adds(&quot;café&quot;)" classname="Shop.CartTests" result="Passed" duration="0.25">
        <properties><property name="Category" value="cart" /><property name="owner" value="payments" /></properties>
        <output><![CDATA[added]]></output>
      </test-case>
      <test-case name="Totals" fullname="Shop.CartTests.Totals" classname="Shop.CartTests" result="Failed" duration="1.125">
        <failure>
          <message><![CDATA[Expected: 3]]></message>
          <stack-trace><![CDATA[at Shop.CartTests.Totals() in /shop/CartTests.cs:line 12]]></stack-trace>
        </failure>
        <attachments><attachment><filePath>shots/cart.png</filePath></attachment></attachments>
      </test-case>
      <test-case name="Later" fullname="Shop.CartTests.Later" classname="Shop.CartTests" result="Skipped" label="Ignored">
        <reason><message>not yet</message></reason>
      </test-case>
    </test-suite>
  </test-suite>
</test-run>
