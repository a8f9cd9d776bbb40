<testsuites><testsuite name="pytest" tests="2" failures="1" errors="1">
<testcase classname="a.B" name="t" time="0,5"/>
<testcase classname="a.B" name="t" file="a.py" line="3"><failure message="m">a.py:4: X</failure></testcase>
<testcase classname="a.B" name="t"><error message="failed on teardown with x"/></testcase>
<testcase classname="a.B" name="u"><skipped type="pytest.xfail"/><properties><property name="marker" value="slow"/></properties></testcase>
<testcase time="0"/></testsuite></testsuites>
