<?xml version="1.0" encoding="UTF-8"?>
<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">
<Contents><Key>linux/attempt-1/a+b%2B.zip</Key><Size>3</Size><ETag>&quot;00ff&quot;</ETag></Contents>
<Contents><Key>mac/attempt-2/a+b%2B.zip</Key><Size>0</Size></Contents>
<Contents><Key>g/unit-runattempt1_12345678</Key></Contents>
<Contents><Key>g/unit-runattempt2_12345679</Key></Contents>
<Contents><Key>attempt-2/unit_12345679.zip</Key></Contents>
<Contents><Key>unit_12345678.zip</Key></Contents>
<IsTruncated>true</IsTruncated><NextContinuationToken>a &amp;b</NextContinuationToken>
<EncodingType>url</EncodingType></ListBucketResult>
