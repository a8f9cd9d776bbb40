<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="1" tests="9" time="0.647" timestamp="2026-12-25T07:42:35.918208+00:00" hostname="runner"><testcase classname="tests.test_cart" name="test_empty_cart_costs_nothing" file="tests/test_cart.py" line="5" time="0.001" /><testcase classname="tests.test_cart" name="test_total_counts_every_item" file="tests/test_cart.py" line="9" time="0.001" /><testcase classname="tests.test_cart" name="test_count_must_be_positive" file="tests/test_cart.py" line="15" time="0.001" /><testcase classname="tests.test_cart" name="test_discount[WELCOME-900]" file="tests/test_cart.py" line="20" time="0.001" /><testcase classname="tests.test_cart" name="test_discount[STAFF-700]" file="tests/test_cart.py" line="20" time="0.001" /><testcase classname="tests.test_cart" name="test_discount_in_lower_case" file="tests/test_cart.py" line="27" time="0.001"><skipped type="pytest.xfail" message="codes are still case-sensitive" /></testcase><testcase classname="tests.test_payment" name="test_charge" file="tests/test_payment.py" line="3" time="0.207" /><testcase classname="tests.test_payment" name="test_charge" file="tests/test_payment.py" line="3" time="0.203" /><testcase classname="tests.test_payment" name="test_refund" file="tests/test_payment.py" line="7" time="0.102" /><testcase classname="tests.test_payment" name="test_price_in_euros" file="tests/test_payment.py" line="11" time="0.001" /><testcase classname="tests.test_payment" name="test_price_in_euros" file="tests/test_payment.py" line="11" time="0.001"><failure message="ConnectionError: the rates service answered 503">def test_price_in_euros() -&gt; None:
&gt;       assert round(1000 * exchange_rate("EUR")) == 920
                            ^^^^^^^^^^^^^^^^^^^^

tests/test_payment.py:13: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

currency = 'EUR'

    def exchange_rate(currency: str) -&gt; float:
        if os.environ.get("SHOP_RATES") == "down":
&gt;           raise ConnectionError("the rates service answered 503")
E           ConnectionError: the rates service answered 503

shop/services.py:24: ConnectionError</failure></testcase></testsuite></testsuites>