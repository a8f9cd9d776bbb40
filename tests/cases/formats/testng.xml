<?xml version="1.0" encoding="UTF-8"?>
<testng-results ignored="0" total="4" passed="2" failed="1" skipped="1">
  <suite name="All" duration-ms="2000">
    <groups>
      <group name="cart"><method signature="CartTest.adds()" name="adds" class="shop.CartTest"/></group>
    </groups>
    <test name="Unit">
      <class name="shop.CartTest">
        <test-method is-config="true" name="setUp" status="PASS" duration-ms="1"/>
        <test-method name="adds" status="PASS" duration-ms="250">
          <params><param index="0"><value><![CDATA[café]]></value></param><param index="1"><value>2</value></param></params>
          <reporter-output><line><![CDATA[added]]></line></reporter-output>
        </test-method>
        <test-method name="pays" status="SKIP" retried="true" duration-ms="10">
          <exception class="java.io.IOException"><message>reset</message></exception>
        </test-method>
        <test-method name="pays" status="PASS" duration-ms="20"/>
        <test-method name="totals" status="FAIL" duration-ms="1125">
          <exception class="java.lang.AssertionError">
            <message><![CDATA[Expected: 3]]></message>
            <full-stacktrace><![CDATA[at shop.CartTest.totals(CartTest.java:12)]]></full-stacktrace>
          </exception>
        </test-method>
        <test-method name="later" status="SKIP" duration-ms="0"/>
        <test-method is-config="true" name="tearDown" status="FAIL" duration-ms="2">
          <exception class="java.io.IOException"><message>the disk is gone</message></exception>
        </test-method>
      </class>
    </test>
  </suite>
</testng-results>
