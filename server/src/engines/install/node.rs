//! The engines' own Node.js. The machine's may be missing, too old, or somewhere that a sandbox does not show.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};
use url::Url;

use super::run;
use crate::engines::layout;
use crate::{outbound, tools};

pub(super) const VERSION: &str = "24.16.0";
/// Of the `.tar.gz` archives of that version.
const CHECKSUMS: [(&str, &str); 4] = [
    (
        "darwin-arm64",
        "39189dab4eeb15706c424af0ac08a3044c9e48f7db12a7d77f6b7aafc7dd5df6",
    ),
    (
        "darwin-x64",
        "298b4c7b3cb80765c8703e42b90324a4ece3b6634947b89e769c3c980ab55185",
    ),
    (
        "linux-arm64",
        "589f5b6dd4fcfee4dfda73013903c966abaa8abd93dbc9d436544e472b4f0e74",
    ),
    (
        "linux-x64",
        "2faf6a387e9b62b888e21c54f01249fb27537ffecf1842f29f4c919d0a59a0ff",
    ),
];
const RELEASES: &str = "https://nodejs.org/dist";
/// The variable that Node's own tools read too.
const MIRROR: &str = "NODEJS_ORG_MIRROR";
const VERSION_FILE: &str = "VERSION";
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_ARCHIVE_BYTES: usize = 200 << 20;

pub(super) fn is_current(folder: &Path) -> bool {
    let version = fs::read_to_string(folder.join(VERSION_FILE)).unwrap_or_default();
    version == VERSION && folder.join("bin/node").is_file()
}

/// Returns the folder that it made inside `draft`.
pub(super) async fn install(draft: &Path) -> anyhow::Result<PathBuf> {
    let folder = draft.join("node");
    let mirror = env::var(MIRROR).unwrap_or_default();
    if !mirror.trim().is_empty() {
        download(mirror.trim(), &folder).await?;
    } else if let Some(micromamba) = tools::on_path("micromamba") {
        fetch_from_conda_forge(&micromamba, draft, &folder)?;
    } else {
        download(RELEASES, &folder).await?;
    }
    remove_extras(&folder)?;
    let mut node = Command::new(folder.join("bin/node"));
    run("node", node.arg("--version"))
        .context("it does not run here; on Linux it needs glibc 2.28 or later")?;
    fs::write(folder.join(VERSION_FILE), VERSION)?;
    Ok(folder)
}

/// micromamba checks each package against the checksum in the channel's index.
fn fetch_from_conda_forge(micromamba: &Path, draft: &Path, folder: &Path) -> anyhow::Result<()> {
    let mut command = Command::new(micromamba);
    command
        .args(["create", "--yes", "--quiet", "--always-copy"])
        .args(["--override-channels", "--channel", "conda-forge"])
        .arg("--root-prefix")
        .arg(draft.join("mamba"))
        .arg("--prefix")
        .arg(folder)
        .arg(format!("nodejs=={VERSION}"));
    run("micromamba", &mut command).with_context(|| {
        format!("conda-forge did not serve it; set {MIRROR}={RELEASES} to get it from there")
    })
}

async fn download(releases: &str, folder: &Path) -> anyhow::Result<()> {
    let platform = layout::platform();
    let known = CHECKSUMS.into_iter().find(|(name, _)| *name == platform);
    let (_, checksum) = known.with_context(|| format!("there is no build for {platform}"))?;
    let releases = releases.trim_end_matches('/');
    let url = Url::parse(&format!(
        "{releases}/v{VERSION}/node-v{VERSION}-{platform}.tar.gz"
    ));
    let url = url.with_context(|| format!("{MIRROR} is not a URL"))?;
    let host = url.host_str().unwrap_or_default().to_owned();
    let archive = fetch(url).await.with_context(|| {
        format!("cannot download it from {host}; {MIRROR} can name another server, and HTTPS_PROXY a proxy")
    })?;
    unpack(&archive, checksum, folder)
}

async fn fetch(url: Url) -> anyhow::Result<Vec<u8>> {
    // The checksum decides what is accepted, so a mirror may redirect.
    let client = outbound::unchecked_client(&url)?
        .redirect(reqwest::redirect::Policy::default())
        .connect_timeout(PATIENCE)
        .read_timeout(PATIENCE)
        .build()?;
    let mut response = client.get(url).send().await?.error_for_status()?;
    let mut archive = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        archive.extend_from_slice(&chunk);
        ensure!(
            archive.len() <= MAX_ARCHIVE_BYTES,
            "the download is far too large"
        );
    }
    Ok(archive)
}

fn unpack(archive: &[u8], checksum: &str, folder: &Path) -> anyhow::Result<()> {
    let found = hex::encode(Sha256::digest(archive));
    ensure!(
        found == checksum,
        "the download does not have the pinned checksum"
    );
    let file = folder.with_extension("tar.gz");
    fs::write(&file, archive)?;
    fs::create_dir(folder)?;
    let mut tar = Command::new("tar");
    tar.args([
        "--extract",
        "--gzip",
        "--no-same-owner",
        "--strip-components=1",
        "--file",
    ])
    .arg(file)
    .current_dir(folder);
    run("tar", &mut tar)
}

/// `bin` comes first on an agent's PATH, where conda-forge's other programs would hide the system's.
fn remove_extras(folder: &Path) -> std::io::Result<()> {
    for entry in folder.join("bin").read_dir()? {
        let entry = entry?;
        let name = entry.file_name();
        if !matches!(name.to_str(), Some("node" | "npm" | "npx")) {
            fs::remove_file(entry.path())?;
        }
    }
    // It records where each package came from, which may be a mirror's address with its password.
    let records = folder.join("conda-meta");
    if records.exists() {
        fs::remove_dir_all(records)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archive_with_the_pinned_checksum_is_unpacked_without_its_top_folder() {
        let scratch = tempfile::tempdir().unwrap();
        fs::create_dir_all(scratch.path().join("node-v1/bin")).unwrap();
        fs::write(scratch.path().join("node-v1/bin/node"), "program").unwrap();
        let mut tar = Command::new("tar");
        tar.args(["-czf", "-", "node-v1"])
            .current_dir(scratch.path());
        let archive = tar.output().unwrap().stdout;

        let folder = scratch.path().join("node");
        unpack(&archive, &hex::encode(Sha256::digest(&archive)), &folder).unwrap();
        assert_eq!(
            fs::read_to_string(folder.join("bin/node")).unwrap(),
            "program"
        );
    }
}
