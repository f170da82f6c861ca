"""An idiomatic Faust agent: a JSON record a frame, and NumPy. Arguments: BROKER TOPIC RECORDS.

Once it has taken that many records it prints their CPU time each, and the shots. It keeps no
checkpoints, names no tactics and writes nothing to Kafka.
"""

import asyncio
import json
import sys
import tempfile
import time

import faust
import numpy as np

from backcourt_models.records import Track
from benchmarks.baselines.numpy_detection import Detector


async def main(broker: str, topic: str, records: int, folder: str) -> None:
    app = faust.App(
        f"{topic}.faust",
        broker=f"kafka://{broker}",
        loop=asyncio.get_running_loop(),
        datadir=folder,
        web_enabled=False,
        topic_disable_leader=True,
        stream_recovery_delay=0,
    )
    detectors: dict[str, Detector] = {}
    each: asyncio.Future[float] = asyncio.Future()

    @app.agent(app.topic(topic, key_type=str, key_serializer="raw", value_serializer="json"))
    async def detect(stream):
        async for count, record in stream.enumerate(1):
            if count == 1:
                began = time.process_time()
            if record["type"] == "frames":
                if (match := record["match"]) not in detectors:
                    detectors[match] = Detector([Track(*pair) for pair in record["tracks"]])
                detectors[match].push(np.array(record["frames"][0]["xy"], np.float32))
            if count == records:
                each.set_result((time.process_time() - began) / records)

    await app.start()
    seconds = await each
    shots = [
        (match, found.frame, found.player)
        for match, detector in detectors.items()
        for found in detector.found
        if found.kind == "shot"
    ]
    print(json.dumps({"seconds": seconds, "shots": shots}), flush=True)
    await app.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3]), scratch))
