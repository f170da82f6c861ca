"""Everything that talks to Kafka: the topics, the Faust worker and the feed's relay."""
