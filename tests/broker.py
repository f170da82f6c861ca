"""Real Apache Kafka on loopback, as one node or as three, run from Apache's Maven artifacts.

`python -m tests.broker` runs one node on port 9092 until Ctrl-C. Its data is thrown away.
"""

import base64
import hashlib
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.ports import spare_port

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(__file__).parents[1] / ".kafka"
HOST = "127.0.0.1"
START_TIMEOUT_S = 120
SMALL_JVM = ["-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]

SETTINGS = """\
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@{host}:{controller}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://{host}:{port},CONTROLLER://{host}:{controller}
advertised.listeners=PLAINTEXT://{host}:{port}
log.dirs={data}
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
log.cleaner.dedupe.buffer.size=4194304
log.index.size.max.bytes=262144
num.network.threads=2
num.io.threads=2
"""
REPLICATED_SETTINGS = """\
node.id={node}
controller.quorum.voters={voters}
default.replication.factor=3
offsets.topic.replication.factor=3
min.insync.replicas=2
broker.heartbeat.interval.ms=1000
broker.session.timeout.ms=5000
"""
USER, GUEST, PASSWORD = "club", "guest", "only-for-tests"
"""The guest may do only what an ACL allows."""
SECURE_SETTINGS = """\
listeners=PLAINTEXT://{host}:{port},SASL_SSL://{host}:{secure},CONTROLLER://{host}:{controller}
advertised.listeners=PLAINTEXT://{host}:{port},SASL_SSL://{host}:{secure}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
ssl.keystore.type=PKCS12
ssl.keystore.location={keys}
ssl.keystore.password={password}
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS;User:{user}
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}" \
user_{guest}="{password}";
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=\
org.apache.kafka.common.security.scram.ScramLoginModule required;
"""


class BrokerError(Exception):
    """The node cannot be run on this machine."""


class Broker:
    """A node that keeps its port and its data from `stop` to the next `start`.

    A `secure` one also listens at `secure_address`, with TLS under `certificate` and SASL.
    """

    def __init__(self, folder, port=0, *, secure=False, controller=0, cluster=None, more=""):
        if not shutil.which("java"):
            raise BrokerError("Apache Kafka needs Java 25 or later, and there is no `java`")
        self._java = ["java", *SMALL_JVM, "-cp", f"{_jars()}/*"]
        self._port, controller = port or spare_port(), controller or spare_port()
        secure_port = spare_port()
        self.address = f"{HOST}:{self._port}"
        self._settings = folder / "server.properties"
        self._log = folder / "kafka.log"
        self.secure_address, self.certificate = f"{HOST}:{secure_port}", folder / "broker.pem"
        ports = {"port": self._port, "controller": controller, "secure": secure_port}
        files = {"data": (folder / "data").as_posix(), "keys": (folder / "keys.p12").as_posix()}
        settings = SETTINGS + SECURE_SETTINGS * secure + more
        self._settings.write_text(
            settings.format(host=HOST, user=USER, guest=GUEST, password=PASSWORD, **ports, **files)
        )
        storage = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster or _cluster_id()}"]
        if secure:
            keytool = ["keytool", "-keystore", files["keys"], "-storepass", PASSWORD]
            subject = ["-dname", "CN=broker", "-ext", f"san=ip:{HOST}"]
            _run([*keytool, "-genkeypair", "-keyalg", "EC", *subject])
            _run([*keytool, "-exportcert", "-rfc", "-file", self.certificate])
            storage += ["--add-scram", f"SCRAM-SHA-512=[name={USER},password={PASSWORD}]"]
        _run([*self._java, *storage, "--config", self._settings])

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with self._log.open("w") as log:
            command = [*self._java, "kafka.Kafka", self._settings]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        deadline = time.monotonic() + START_TIMEOUT_S
        try:
            while "Kafka Server started" not in (said := self._log.read_text(errors="replace")):
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise BrokerError(f"Kafka did not start:\n{said[-3000:]}")
                time.sleep(0.1)
        except BaseException:
            self.stop()
            raise

    def stop(self):
        self.process.kill()
        self.process.wait()


class ReplicatedCluster:
    """Three nodes that each hold every partition, so that any one of them may die."""

    def __init__(self, folder):
        ports, cluster = [spare_port() for _ in range(6)], _cluster_id()
        voters = ",".join(f"{node}@{HOST}:{ports[node]}" for node in range(3))
        self.nodes = []
        for node in range(3):
            (own := folder / f"node-{node}").mkdir()
            more = REPLICATED_SETTINGS.format(node=node, voters=voters)
            options = {"controller": ports[node], "cluster": cluster, "more": more}
            self.nodes.append(Broker(own, ports[3 + node], **options))
        self.address = ",".join(node.address for node in self.nodes)

    def __enter__(self):
        with ExitStack() as started:
            with ThreadPoolExecutor(3) as pool:  # none is ready until two have met
                starts = [pool.submit(started.enter_context, node) for node in self.nodes]
            for start in starts:
                start.result()
            self._started = started.pop_all()
        return self

    def __exit__(self, *_):
        self._started.close()


def _cluster_id():
    return base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")


def _jars():
    folder = CACHE / hashlib.sha256(POM.read_bytes()).hexdigest()[:12]
    if not folder.is_dir():
        if not shutil.which("mvn"):
            raise BrokerError("fetching Apache Kafka needs Maven, and there is no `mvn`")
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            fetched = Path(scratch, "jars")
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={fetched}"]
            _run(["mvn", "--quiet", "--batch-mode", "--file", POM, *goal])
            with suppress(OSError):  # another run was quicker
                fetched.rename(folder)
    return folder


def _run(command):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise BrokerError(f"{command[0]} failed:\n{(done.stdout + done.stderr)[-3000:]}")


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        socket.create_server((HOST, 9092)).close()
        with tempfile.TemporaryDirectory() as folder, Broker(Path(folder), 9092) as broker:
            print(f"Apache Kafka is ready at {broker.address}. Ctrl-C stops it.", flush=True)
            sys.exit(broker.process.wait())
    except (BrokerError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
