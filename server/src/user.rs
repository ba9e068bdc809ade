//! `foldback user`.

use std::io::stdin;

use anyhow::{Context, anyhow};
use clap::builder::BoolishValueParser;
use foldback_model::companies::Role;
use foldback_model::{Email, Name, NewPassword};
use foldback_service::{Settings, accounts};

use crate::addresses::LinkOrigin;
use crate::database::Storage;
use crate::postgres::Purpose;

#[derive(clap::Args)]
pub struct AddUser {
    #[arg(long, env = "FOLDBACK_EMAIL")]
    email: Email,
    #[arg(long, env = "FOLDBACK_NAME")]
    name: Name,
    /// The company's name or id; a new name creates the company
    #[arg(long, env = "FOLDBACK_COMPANY")]
    company: Name,
    /// owner, admin, member or viewer; a new company's first user is an owner
    #[arg(long, env = "FOLDBACK_ROLE")]
    role: Role,
    /// Read a password from the first line of standard input; without one, the account has only its key
    #[arg(long, env = "FOLDBACK_PASSWORD_STDIN", value_parser = BoolishValueParser::new())]
    password_stdin: bool,
    /// Accept an existing account that was made through an invitation, although its email was never checked
    #[arg(long, env = "FOLDBACK_VOUCH", value_parser = BoolishValueParser::new())]
    vouch: bool,
    /// Print {userId, companyId, apiKey}
    #[arg(long, env = "FOLDBACK_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
}

impl AddUser {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        let Self {
            email,
            name,
            company,
            role,
            password_stdin,
            vouch,
            json,
        } = self;
        let password = if password_stdin {
            Some(read_password()?)
        } else {
            None
        };
        let database = storage.open(Purpose::Command, Settings::default()).await?;
        let request = accounts::AddUser {
            email: email.clone(),
            name,
            company,
            role,
            password,
            vouched: vouch,
        };
        let added = accounts::add_user(&database.service, request).await;
        database.close().await?;
        let added = added?;
        if !added.is_new {
            eprintln!("{email} had an account already; its name and password are unchanged.");
        }
        if json {
            println!("{}", serde_json::to_string(&added)?);
        } else {
            println!(
                "User:    {}\nCompany: {}\nAPI key: {}",
                added.user_id, added.company_id, added.api_key
            );
        }
        Ok(())
    }
}

fn read_password() -> anyhow::Result<NewPassword> {
    let mut lines = stdin().lines();
    let line = match lines.next() {
        Some(line) => line.context("cannot read the password")?,
        None => String::new(),
    };
    // Some shells begin what they pipe with a byte order mark.
    line.trim_start_matches('\u{feff}')
        .parse()
        .map_err(|problem| anyhow!("the password {problem}"))
}

#[derive(clap::Args)]
pub struct ResetPassword {
    #[arg(long, env = "FOLDBACK_EMAIL")]
    email: Email,
    #[command(flatten)]
    origin: LinkOrigin,
}

impl ResetPassword {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        storage.require_installed()?;
        let database = storage.open(Purpose::Command, Settings::default()).await?;
        let path = accounts::new_password_link(&database.service, &self.email).await;
        database.close().await?;
        println!("{}{}", self.origin.public_url, path?);
        eprintln!(
            "Send this link to {}. It sets their password, once, within 14 days.",
            self.email
        );
        Ok(())
    }
}
