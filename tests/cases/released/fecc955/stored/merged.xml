<?xml version="1.0" encoding="utf-8"?>
<testsuites name="testpipe" tests="14" failures="1" errors="0" skipped="1" time="61.500">
  <testsuite name="shop" tests="7" failures="1" errors="0" skipped="1" time="30.750">
    <properties>
      <property name="testpipe.config" value="linux"/>
      <property name="testpipe.batch" value="35d99c1db9d4.0"/>
      <property name="testpipe.retries" value="explicit"/>
    </properties>
    <testcase classname="tests.test_shop" name="test_steady" file="tests/test_shop.py" line="1" time="1.250"/>
    <testcase classname="tests.test_shop" name="test_flaky" file="tests/test_shop.py" line="11" time="2.250"><flakyFailure message="timed out" time="4.000"></flakyFailure></testcase>
    <testcase classname="tests.test_shop" name="test_broken" file="tests/test_shop.py" line="21" time="3.250"><failure message="1 != 2" type="AssertionError">tests/test_shop.py:9: 1 != 2</failure></testcase>
    <testcase classname="tests.test_shop" name="test_fresh" file="tests/test_shop.py" line="31" time="4.250"/>
    <testcase classname="tests.test_shop" name="test_skipped" file="tests/test_shop.py" line="41" time="5.250"><skipped message="needs a printer"></skipped></testcase>
    <testcase classname="tests.test_shop" name="test_dropped" file="tests/test_shop.py" line="51" time="6.250"/>
    <testcase classname="tests.test_shop" name="test_price[größe 5]" file="tests/test_shop.py" line="71" time="8.250"/>
  </testsuite>
  <testsuite name="shop" tests="7" failures="0" errors="0" skipped="0" time="30.750">
    <properties>
      <property name="testpipe.config" value="macos"/>
      <property name="testpipe.batch" value="55bd0ecad7c2.0"/>
      <property name="testpipe.retries" value="explicit"/>
    </properties>
    <testcase classname="tests.test_shop" name="test_steady" file="tests/test_shop.py" line="1" time="1.250"/>
    <testcase classname="tests.test_shop" name="test_flaky" file="tests/test_shop.py" line="11" time="2.250"/>
    <testcase classname="tests.test_shop" name="test_broken" file="tests/test_shop.py" line="21" time="3.250"/>
    <testcase classname="tests.test_shop" name="test_fresh" file="tests/test_shop.py" line="31" time="4.250"/>
    <testcase classname="tests.test_shop" name="test_skipped" file="tests/test_shop.py" line="41" time="5.250"/>
    <testcase classname="tests.test_shop" name="test_dropped" file="tests/test_shop.py" line="51" time="6.250"/>
    <testcase classname="tests.test_shop" name="test_price[größe 5]" file="tests/test_shop.py" line="71" time="8.250"/>
  </testsuite>
</testsuites>
