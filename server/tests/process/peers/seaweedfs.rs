//! SeaweedFS, on loopback.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::server::{eventually, request};

const KEYS: [(&str, &str); 2] = [
    ("AWS_ACCESS_KEY_ID", "sample"),
    ("AWS_SECRET_ACCESS_KEY", "a sample secret"),
];

pub struct S3 {
    process: Child,
    endpoint: String,
    _folder: TempDir,
}

impl S3 {
    /// With one bucket, `files`.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut weed = Command::new("weed");
        weed.args([
            "server",
            "-s3",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-s3.ip.bind=127.0.0.1",
            "-s3.port.iceberg=0",
            "-master.telemetry=false",
        ]);
        weed.args([
            "-master.volumeSizeLimitMB=32",
            "-volume.max=32",
            "-volume.minFreeSpace=0",
            "-dir=.",
        ]);
        weed.args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]);
        let free = Vec::from_iter((0..8).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()));
        let ports = Vec::from_iter(
            free.into_iter()
                .map(|listener| listener.local_addr().unwrap().port()),
        );
        for (part, ports) in ["s3", "master", "volume", "filer"]
            .iter()
            .zip(ports.chunks(2))
        {
            weed.args([
                format!("-{part}.port={}", ports[0]),
                format!("-{part}.port.grpc={}", ports[1]),
            ]);
        }
        weed.env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs(KEYS)
            .current_dir(&folder);
        let process = weed
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("scripts/test-peers installs SeaweedFS");
        let s3 = Self {
            process,
            endpoint: format!("http://127.0.0.1:{}", ports[0]),
            _folder: folder,
        };
        // A bucket is a folder of the filer, which takes unsigned requests.
        let answers = |url: &str, status| {
            request("PUT", url, &[], "x").is_some_and(|reply| reply.status() == status)
        };
        eventually("made the bucket", || {
            answers(
                &format!("http://127.0.0.1:{}/buckets/files/probe", ports[6]),
                201,
            )
        });
        eventually("refused a stranger", || {
            answers(&format!("{}/files/x", s3.endpoint), 403)
        });
        s3
    }

    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let place = [
            ("FOLDBACK_S3", "s3://files/acme"),
            ("AWS_ENDPOINT", &self.endpoint),
            ("AWS_ALLOW_HTTP", "true"),
        ];
        place
            .into_iter()
            .chain(KEYS)
            .map(|(name, value)| (name, value.into()))
            .collect()
    }
}

impl Drop for S3 {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
