//! Each company's audit rows as a hash chain, so that a changed log can be told from the true one.
//!
//! A write only notes its rows in `audit_backlog`. A background job chains them, so that writers do not wait for each
//! other.

use std::collections::{BTreeMap, HashSet};

use foldback_model::audit::AuditHead;
use foldback_model::companies::GetCompany;
use foldback_model::{ApiResult, CompanyId};
use futures::TryStreamExt;
use sha2::{Digest, Sha256};
use sqlx::{PgConnection, PgExecutor};

use crate::kernel::{Caller, Permission, Service};

const ROWS_PER_STATEMENT: usize = 10_000;

/// Puts the column `text` between two pieces of SQL. It is what is hashed of an audit row `e`. Stored chains depend
/// on it, so it must never change.
macro_rules! query_with_row_text {
    ($before:literal, $after:literal, $($parameters:tt)*) => {
        sqlx::query!(
            $before + r#"
                jsonb_build_array(
                    e.company_id, e.seq, e.id, action, actor_type, actor_id, responsible_user_id, entity_type,
                    entity_id, details, (extract(epoch FROM created_at) * 1000000)::bigint
                )::text AS "text!"
            "# + $after,
            $($parameters)*
        )
    };
}

/// The end of a chain. An empty chain has an empty hash.
#[derive(Default)]
struct Head {
    length: i64,
    hash: Vec<u8>,
}

impl Head {
    async fn load(db: impl PgExecutor<'_>, company_id: CompanyId) -> ApiResult<Self> {
        let head = sqlx::query_as!(
            Self,
            "SELECT position AS length, hash FROM audit_chain WHERE company_id = $1 ORDER BY position DESC LIMIT 1",
            company_id as _
        )
        .fetch_optional(db)
        .await?;
        Ok(head.unwrap_or_default())
    }

    fn advance(&mut self, row_text: &str) {
        let hasher = Sha256::new()
            .chain_update(&self.hash)
            .chain_update(row_text);
        self.hash = hasher.finalize().to_vec();
        self.length += 1;
    }

    fn into_reply(self) -> AuditHead {
        let hash = match self.length {
            0 => None,
            _ => Some(hex::encode(self.hash)),
        };
        AuditHead {
            rows: self.length,
            hash,
        }
    }
}

pub async fn get_audit_head(caller: &Caller, input: GetCompany) -> ApiResult<AuditHead> {
    let member = caller.member(input.company_id, Permission::Admin)?;
    let head = Head::load(caller.pool(), member.company_id()).await?;
    Ok(head.into_reply())
}

/// Chains every row that was committed before the call. Several servers may call it at once.
pub async fn extend_chains(service: &Service) -> ApiResult<()> {
    let last_entry = sqlx::query_scalar!("SELECT max(id) FROM audit_backlog")
        .fetch_one(&service.pool)
        .await?;
    let Some(last_entry) = last_entry else {
        return Ok(());
    };
    loop {
        let mut tx = service.pool.begin().await?;
        sqlx::query!("LOCK audit_chain IN SHARE ROW EXCLUSIVE MODE")
            .execute(&mut *tx)
            .await?;
        let mut waiting = take_from_backlog(&mut tx, last_entry).await?;
        for (company_id, seqs) in &mut waiting {
            seqs.sort_unstable();
            for seqs in seqs.chunks(ROWS_PER_STATEMENT) {
                append(&mut tx, *company_id, seqs).await?;
            }
        }
        tx.commit().await?;
        if waiting.is_empty() {
            return Ok(());
        }
    }
}

/// Removes a batch of the oldest entries, and returns the seqs that they list for each company.
async fn take_from_backlog(
    db: &mut PgConnection,
    last_entry: i64,
) -> ApiResult<BTreeMap<CompanyId, Vec<i64>>> {
    let entries = sqlx::query!(
        "DELETE FROM audit_backlog
         WHERE id = ANY (ARRAY(SELECT id FROM audit_backlog WHERE id <= $1 ORDER BY id LIMIT 2000))
         RETURNING company_id, seqs",
        last_entry,
    )
    .fetch_all(db)
    .await?;
    let mut waiting = BTreeMap::<_, Vec<_>>::new();
    for entry in entries {
        waiting
            .entry(entry.company_id)
            .or_default()
            .extend(entry.seqs);
    }
    Ok(waiting)
}

async fn append(db: &mut PgConnection, company_id: CompanyId, seqs: &[i64]) -> ApiResult<()> {
    let mut head = Head::load(&mut *db, company_id).await?;
    let earlier_length = head.length;
    // A row that has been removed already still gets a link, so that verification reports it.
    let rows = query_with_row_text!(
        r#"SELECT e.id AS "id?","#,
        "FROM unnest($2::bigint[]) due (seq) LEFT JOIN audit_events e ON company_id = $1 AND e.seq = due.seq
         ORDER BY due.seq",
        company_id as _,
        seqs,
    )
    .fetch_all(&mut *db)
    .await?;

    let mut ids = Vec::new();
    let mut hashes = Vec::new();
    for row in rows {
        head.advance(&row.text);
        ids.push(row.id);
        hashes.push(head.hash.clone());
    }
    sqlx::query!(
        "INSERT INTO audit_chain (company_id, position, seq, event_id, hash)
         SELECT $1, $2 + place, seq, id, hash
         FROM unnest($3::bigint[], $4::uuid[], $5::bytea[]) WITH ORDINALITY link (seq, id, hash, place)",
        company_id as _,
        earlier_length,
        seqs,
        &ids as _,
        &hashes,
    )
    .execute(db)
    .await?;
    Ok(())
}

#[non_exhaustive]
pub struct Verdict {
    pub company: String,
    /// The head, or the first fault.
    pub outcome: Result<AuditHead, String>,
}

/// Also removes from `saved_heads` each hash that it finds in an intact part of a chain.
pub async fn verify_chains(
    service: &Service,
    saved_heads: &mut HashSet<Vec<u8>>,
) -> ApiResult<Vec<Verdict>> {
    extend_chains(service).await?;
    let mut tx = service
        .pool
        .begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        .await?;
    let companies = sqlx::query!("SELECT id, name FROM companies ORDER BY created_at")
        .fetch_all(&mut *tx)
        .await?;
    let mut verdicts = Vec::new();
    for company in companies {
        let outcome = verify(&mut tx, company.id, saved_heads).await?;
        verdicts.push(Verdict {
            company: company.name,
            outcome,
        });
    }
    Ok(verdicts)
}

/// Works the chain out again from the log, and returns its head or the first fault.
async fn verify(
    db: &mut PgConnection,
    company_id: CompanyId,
    saved_heads: &mut HashSet<Vec<u8>>,
) -> ApiResult<Result<AuditHead, String>> {
    // A link's row has moved if it still exists, but under another seq.
    let mut links = query_with_row_text!(
        r#"SELECT position AS "position!", c.seq AS "seq!", hash AS "hash!", e.id IS NULL AS "is_missing!",
               e.id IS DISTINCT FROM event_id
                   AND EXISTS (SELECT FROM audit_events WHERE company_id = $1 AND id = event_id OFFSET 0)
                   AS "has_moved!","#,
        "FROM audit_chain c LEFT JOIN audit_events e USING (company_id, seq) WHERE c.company_id = $1 ORDER BY position",
        company_id as _,
    )
    .fetch(&mut *db);

    let mut head = Head::default();
    while let Some(link) = links.try_next().await? {
        head.advance(&link.text);
        let seq = link.seq;
        if link.position != head.length {
            return Ok(Err(format!("a row before seq {seq} was removed")));
        }
        if link.has_moved {
            return Ok(Err(format!("the row with seq {seq} was reordered")));
        }
        if link.is_missing {
            return Ok(Err(format!("the row with seq {seq} was removed")));
        }
        if link.hash != head.hash {
            return Ok(Err(format!("the row with seq {seq} was altered")));
        }
        saved_heads.remove(&head.hash);
    }
    drop(links);

    if let Some(seq) = first_stray_row(db, company_id).await? {
        return Ok(Err(format!(
            "the row with seq {seq} was added outside the chain"
        )));
    }
    Ok(Ok(head.into_reply()))
}

/// The seq of the first row that is neither chained nor waiting to be.
async fn first_stray_row(db: &mut PgConnection, company_id: CompanyId) -> ApiResult<Option<i64>> {
    let seq = sqlx::query_scalar!(
        "SELECT min(seq) FROM (
             SELECT seq FROM audit_events WHERE company_id = $1
             EXCEPT SELECT seq FROM audit_chain WHERE company_id = $1
             EXCEPT SELECT unnest(seqs) FROM audit_backlog WHERE company_id = $1
         ) stray",
        company_id as _,
    )
    .fetch_one(db)
    .await?;
    Ok(seq)
}
