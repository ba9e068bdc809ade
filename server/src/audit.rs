//! `foldback audit verify`.

use std::collections::HashSet;

use anyhow::ensure;
use foldback_service::Settings;
use foldback_service::audit::verify_chains;

use crate::database::Storage;
use crate::postgres::Purpose;

#[derive(clap::Args)]
pub struct Verify {
    /// A head hash that was saved earlier, which a chain must still hold. Repeatable
    #[arg(long, env = "FOLDBACK_HEAD", value_name = "HASH", value_delimiter = ',', value_parser = parse_hash)]
    head: Vec<[u8; 32]>,
}

fn parse_hash(text: &str) -> Result<[u8; 32], &'static str> {
    hex::FromHex::from_hex(text.trim()).map_err(|_| "expected 64 hexadecimal digits")
}

impl Verify {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        let mut unmatched: HashSet<_> = self.head.into_iter().map(Vec::from).collect();
        storage.require_installed()?;
        let database = storage.open(Purpose::Command, Settings::default()).await?;
        let verdicts = verify_chains(&database.service, &mut unmatched).await;
        database.close().await?;
        let verdicts = verdicts?;
        ensure!(
            !verdicts.is_empty(),
            "this database has no company; check --data-dir or DATABASE_URL"
        );
        for verdict in &verdicts {
            match &verdict.outcome {
                Ok(head) => println!(
                    "{}: {} rows intact, head {}",
                    verdict.company,
                    head.rows,
                    head.hash.as_deref().unwrap_or("none")
                ),
                Err(fault) => println!("{}: {fault}", verdict.company),
            }
        }
        for hash in &unmatched {
            println!("No intact chain holds the head {}", hex::encode(hash));
        }
        let is_intact = verdicts.iter().all(|verdict| verdict.outcome.is_ok());
        ensure!(
            is_intact && unmatched.is_empty(),
            "the audit log has been changed"
        );
        Ok(())
    }
}
