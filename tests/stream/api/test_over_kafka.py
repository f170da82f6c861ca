"""The same endpoints on a `feed`, with a worker behind a real broker."""

import asyncio
from uuid import uuid4

from backcourt_models.records import Correction
from backcourt_models.tactics.model_file import save_model
from backcourt_models.tactics.naming import rename_merged
from backcourt_stream.kafka.connection import connected
from backcourt_stream.kafka.model_registry import PIECES, ModelTopic
from backcourt_stream.kafka.topics import KafkaSettings, Topics
from backcourt_stream.runtime import wire
from backcourt_stream.sources.replay import replay
from tests.needs import TIMEOUT
from tests.stream.api.club import ask, club_model, known_shot, records
from tests.stream.processes import eventually, fetch, running


def test_a_name_and_a_take_reach_every_overlay(kafka, tmp_path):
    save_model(club_model(), file := tmp_path / "club.model")
    prefix = f"test-{uuid4().hex}"
    options = ["--kafka", kafka, "--topic-prefix", prefix]
    shot, seen = known_shot()
    with running("worker", *options, "--model", file), running("feed", *options) as feed:
        played = records(until_ms=shot.t_ms + 3000)
        asyncio.run(replay(played, f"kafka://{kafka}", speed=0, kafka=KafkaSettings(prefix)))

        def on_air():
            return ask(feed.url, "vmix", floor=0, hold=3600)[1][0]["tactic"]

        eventually(lambda: on_air() == seen.public_name)
        assert ask(feed.url, "vmix", delay=600)[1][0]["on_air"] == "0"
        ask(feed.url, f"playbook/{seen.tactic}", {"public_name": "Renamed"})
        eventually(lambda: on_air() == "Renamed")
        _, found = ask(feed.url, "similar", match=shot.match, t_ms=shot.t_ms)
        assert seen.tactic in [clip["tactic"] for clip in found]

        def taken(replica):
            return ask(replica.url, "vmix", floor=0, mode="manual")[1][0]["tactic"]

        take = {"match": shot.match, "graphic": "tactic", "shot": shot.id}
        ask(feed.url, "takes", take)
        with running("feed", *options) as other:
            assert taken(other) == taken(feed) == "Renamed"
            ask(other.url, "takes", take | {"on": False})
            eventually(lambda: taken(feed) == "")
            ask(other.url, "takes", take)

        def age_s(replica):
            return ask(replica.url, "rundown", floor=0)[1]["cues"][0]["age_s"]

        for tactic, aired in (None, ""), (seen.tactic, "Renamed"):
            correction = Correction(match=shot.match, shot=shot.id, side="offence", tactic=tactic)
            fetch(f"{feed.url}/corrections", wire.encode(correction), TIMEOUT).close()
            eventually(lambda aired=aired: (on_air() == "Renamed") == bool(aired))
        with running("feed", *options) as restarted:
            assert taken(restarted) == taken(feed) == ""  # it was pulled
            assert age_s(feed) <= age_s(restarted)


def test_a_longer_name_adds_little_to_the_topic_of_models(kafka):
    topics = Topics.at(kafka, KafkaSettings(f"test-{uuid4().hex}"))
    renamed = rename_merged(club_model(), "O1", "A much longer name than before")

    async def sizes_after_publishing():
        sizes = []
        async with connected(topics) as cluster:
            for model in club_model(), renamed:
                await ModelTopic(cluster).publish(model)
                pieces = await cluster.read_all(topics.models, PIECES)
                sizes.append(sum(len(piece.value) for piece in pieces))
            assert (await ModelTopic(cluster).active()).hash == renamed.hash
        return sizes

    first, both = asyncio.run(sizes_after_publishing())
    assert both < 1.4 * first
