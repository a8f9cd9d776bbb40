<Error><Code>SlowDown</Code><Message>Reduce your rate.</Message></Error>
