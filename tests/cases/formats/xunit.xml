<?xml version="1.0" encoding="utf-8"?>
<assemblies>
  <assembly name="C:\shop\bin\Shop.Tests.dll" test-framework="xUnit.net 2.9" total="3" passed="1" failed="1" skipped="1" errors="1">
    <errors>
      <error type="test-class-cleanup" name="Shop.CartTests">
        <failure exception-type="System.IO.IOException"><message>the disk is gone</message></failure>
      </error>
    </errors>
    <collection name="Test collection for Shop.CartTests" total="3">
      <test name="Shop.CartTests.Adds(item: &quot;café&quot;)" type="Shop.CartTests" method="Adds" time="0.25" result="Pass">
        <traits><trait name="Category" value="cart" /><trait name="owner" value="payments" /></traits>
        <output>added</output>
      </test>
      <test name="Shop.CartTests.Totals" type="Shop.CartTests" method="Totals" time="1.125" result="Fail" source-file="CartTests.cs" source-line="10">
        <failure exception-type="Xunit.Sdk.EqualException">
          <message><![CDATA[Expected: 3]]></message>
          <stack-trace><![CDATA[at Shop.CartTests.Totals() in C:\shop\CartTests.cs:line 12]]></stack-trace>
        </failure>
        <attachments><attachment name="cart.png" /></attachments>
      </test>
      <test name="Shop.CartTests.Later" type="Shop.CartTests" method="Later" time="0" result="Skip">
        <reason><![CDATA[not yet]]></reason>
      </test>
    </collection>
  </assembly>
</assemblies>
