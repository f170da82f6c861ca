"""The live path: the analyzer, the wire format, the Kafka worker and the feed."""
