<?xml version="1.0" encoding="utf-8" standalone="no"?>
<test-results name="C:\shop\bin\Shop.Tests.dll" total="5" errors="1" failures="1" date="2026-01-05" time="10:15:00">
  <test-suite type="Assembly" name="C:\shop\bin\Shop.Tests.dll" executed="True" result="Failure" success="False" time="1.5">
    <results>
      <test-suite type="TestFixture" name="CartTests" executed="True" result="Failure" success="False">
        <categories><category name="cart" /></categories>
        <results>
          <test-case name="Shop.CartTests.Adds(1.5,&quot;café&quot;)" executed="True" result="Success" success="True" time="0.25">
            <properties><property name="owner" value="payments" /></properties>
          </test-case>
          <test-case name="Shop.CartTests.Totals" executed="True" result="Failure" success="False" time="1.125">
            <failure>
              <message><![CDATA[Expected: 3]]></message>
              <stack-trace><![CDATA[at Shop.CartTests.Totals() in C:\shop\CartTests.cs:line 12]]></stack-trace>
            </failure>
          </test-case>
          <test-case name="Shop.CartTests.Throws" executed="True" result="Error" success="False" time="0.01">
            <failure><message>NullReferenceException</message></failure>
          </test-case>
          <test-case name="Shop.CartTests.Later" executed="False" result="Ignored">
            <reason><message>not yet</message></reason>
          </test-case>
          <test-case name="Shop.CartTests.Unsure" executed="True" result="Inconclusive" success="False" time="0.002" />
        </results>
      </test-suite>
    </results>
  </test-suite>
</test-results>
