import os
import subprocess
import sys
import uuid

import pyarrow.fs
import pytest

from support import free_port, wait_for_port

# Before any client or server starts: nothing may look for real credentials, or beyond 127.0.0.1.
os.environ.update(
    AWS_ACCESS_KEY_ID="test",
    AWS_SECRET_ACCESS_KEY="test",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    NO_PROXY="127.0.0.1",
    SPARK_LOCAL_IP="127.0.0.1",
    PYSPARK_PYTHON=sys.executable,
)


@pytest.fixture(scope="session")
def s3_port():
    if port := os.environ.get("S3_TEST_PORT"):
        yield int(port)
        return
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for_port(server, port)
            yield port
        finally:
            server.kill()


class Bucket:
    def __init__(self, port):
        self.name = uuid.uuid4().hex
        self._query = f"scheme=http&endpoint_override=127.0.0.1:{port}&region=us-east-1&allow_bucket_creation=true"
        self.filesystem, _ = pyarrow.fs.FileSystem.from_uri(self.url(""))
        self.filesystem.create_dir(self.name)

    def url(self, key, scheme="s3"):
        return f"{scheme}://{self.name}/{key}?{self._query}"

    def upload(self, folder, key):
        for path in filter(os.path.isfile, folder.rglob("*")):
            with self.filesystem.open_output_stream(f"{self.name}/{key}/{path.relative_to(folder)}", None) as file:
                file.write(path.read_bytes())


@pytest.fixture
def bucket(s3_port):
    return Bucket(s3_port)
