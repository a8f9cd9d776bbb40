<?xml version="1.0" encoding="UTF-8"?>
<Site BuildName="Linux" Name="runner">
  <Testing>
    <TestList><Test>./café</Test><Test>./totals</Test><Test>./dies</Test><Test>./later</Test></TestList>
    <Test Status="passed">
      <Name>café</Name>
      <Results>
        <NamedMeasurement type="numeric/double" name="Execution Time"><Value>0.25</Value></NamedMeasurement>
        <NamedMeasurement type="text/string" name="Environment"><Value>TOKEN=private</Value></NamedMeasurement>
        <NamedMeasurement type="text/string" name="owner"><Value>payments</Value></NamedMeasurement>
        <Measurement><Value>added</Value></Measurement>
      </Results>
      <Labels><Label>cart</Label></Labels>
    </Test>
    <Test Status="failed">
      <Name>totals</Name>
      <Results>
        <NamedMeasurement type="text/string" name="Exit Code"><Value>Failed</Value></NamedMeasurement>
        <NamedMeasurement type="text/string" name="Exit Value"><Value>1</Value></NamedMeasurement>
        <NamedMeasurement type="numeric/double" name="Execution Time"><Value>1.125</Value></NamedMeasurement>
        <NamedMeasurement type="file" name="Attached File" filename="cart.png" encoding="base64"><Value>AAAA</Value></NamedMeasurement>
        <Measurement><Value encoding="base64" compression="gzip">eJxLTiwq0Uu2MjSyUnCtKEhNLklNsVIw5gIAWV8G/A====</Value></Measurement>
      </Results>
    </Test>
    <Test Status="failed">
      <Name>dies</Name>
      <Results><NamedMeasurement type="text/string" name="Exit Code"><Value>SEGFAULT</Value></NamedMeasurement></Results>
    </Test>
    <Test Status="notrun">
      <Name>later</Name>
      <Results><NamedMeasurement type="text/string" name="Completion Status"><Value>Disabled</Value></NamedMeasurement></Results>
    </Test>
  </Testing>
</Site>
