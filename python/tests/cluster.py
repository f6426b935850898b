"""A standalone Spark cluster on 127.0.0.1, from the pyspark package."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

from support import PATIENCE, free_port, wait_for, wait_for_port

SPARK_HOME = Path(pyspark.__file__).parent
#: These short runs are over before the optimising compiler pays.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


class Cluster:
    """Each daemon leads a session, which holds its executors and their Python workers too."""

    def __init__(self, folder):
        self.folder = folder
        self._port = free_port()
        self._url = f"spark://127.0.0.1:{self._port}"
        self._daemons = {}
        self._spark = None

    def start(self):
        wait_for_port(self._daemon("master.Master", "--port", self._port), self._port)
        self.add_worker()
        self.add_worker()
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.extraJavaOptions": QUICK_JVM,
            "spark.executor.extraJavaOptions": QUICK_JVM,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.cores.max": 2,
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.scheduler.maxRegisteredResourcesWaitingTime": f"{PATIENCE}s",
            "spark.task.maxFailures": 2,
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.warehouse.dir": self.folder / "warehouse",
        }
        self._spark = SparkSession.builder.master(self._url).config(map=settings).getOrCreate()
        return self._spark

    def add_worker(self):
        work = self.folder / f"work-{len(self._daemons)}"
        self._daemon("worker.Worker", "--cores", 1, "--memory", "1g", "--work-dir", work, self._url)

    def _daemon(self, name, *flags):
        launcher = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{name}"]
        command = [*launcher, "--host", "127.0.0.1", "--webui-port", 0, *flags]
        environment = os.environ | {
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_LOCAL_DIRS": str(self.folder),
            "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JVM} -Dspark.master.rest.enabled=false",
        }
        with (self.folder / f"{name}-{len(self._daemons)}.log").open("w") as log:
            daemon = subprocess.Popen(
                list(map(str, command)), env=environment, stdout=log, stderr=log, start_new_session=True
            )
        self._daemons[daemon.pid] = daemon
        return daemon

    def kill(self, session):
        """Ends a daemon with all that it started, as a power cut would."""
        daemon = self._daemons[session]

        def are_all_dead():
            members = list(_living_members(session))
            for pid in members:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            return not members

        if daemon.returncode is None:
            wait_for(are_all_dead, "the processes to end")
            daemon.wait()

    def stop(self):
        try:
            if self._spark:
                self._spark.stop()
        finally:
            for session in self._daemons:
                self.kill(session)


def _living_members(session):
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _parent, _group, its_session = path.read_text().rpartition(")")[2].split()[:4]
            if int(its_session) == session and state != "Z":
                yield int(path.parent.name)
