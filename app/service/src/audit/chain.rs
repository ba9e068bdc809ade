//! Each company's audit rows as a hash chain, so that a changed log can be told from the true one.

use std::collections::{BTreeMap, HashSet};

use foldback_model::{ApiResult, AuditHead, GetCompany};
use futures::TryStreamExt;
use sha2::{Digest, Sha256};
use sqlx::{PgConnection, PgExecutor};
use uuid::Uuid;

use crate::access::Need;
use crate::{Caller, Service};

/// What is hashed of a row `e`. Stored chains depend on it, so it never changes.
macro_rules! row_text {
    () => {
        "jsonb_build_array(e.company_id, e.seq, e.id, action, actor_type, actor_id, responsible_user_id, entity_type, entity_id, details,
             (extract(epoch FROM created_at) * 1000000)::bigint)::text"
    };
}

fn link(previous: &[u8], row: &str) -> Vec<u8> {
    Sha256::new()
        .chain_update(previous)
        .chain_update(row)
        .finalize()
        .to_vec()
}

/// The length of the chain, and its last hash.
async fn head(db: impl PgExecutor<'_>, company_id: Uuid) -> ApiResult<(i64, Vec<u8>)> {
    let last = sqlx::query!(
        "SELECT position, hash FROM audit_chain WHERE company_id = $1 ORDER BY position DESC LIMIT 1",
        company_id
    );
    Ok(last
        .fetch_optional(db)
        .await?
        .map(|last| (last.position, last.hash))
        .unwrap_or_default())
}

pub async fn get_audit_head(caller: &Caller, input: GetCompany) -> ApiResult<AuditHead> {
    let (rows, hash) = head(
        caller.pool(),
        caller.member(input.company_id, Need::Admin)?.company_id(),
    )
    .await?;
    Ok(AuditHead {
        rows,
        hash: (rows > 0).then(|| hex::encode(hash)),
    })
}

/// Chains every row that was committed before the call. Every server may do it at once.
pub async fn extend_chains(service: &Service) -> ApiResult<()> {
    let Some(last) = sqlx::query_scalar!("SELECT max(id) FROM audit_backlog")
        .fetch_one(&service.pool)
        .await?
    else {
        return Ok(());
    };
    loop {
        let mut tx = service.pool.begin().await?;
        sqlx::query!("LOCK audit_chain IN SHARE ROW EXCLUSIVE MODE")
            .execute(&mut *tx)
            .await?;
        let taken = sqlx::query!(
            "DELETE FROM audit_backlog WHERE id = ANY (ARRAY(SELECT id FROM audit_backlog WHERE id <= $1 ORDER BY id LIMIT 2000))
             RETURNING company_id, seqs",
            last,
        );
        let mut waiting = BTreeMap::<_, Vec<_>>::new();
        for entry in taken.fetch_all(&mut *tx).await? {
            waiting
                .entry(entry.company_id)
                .or_default()
                .extend(entry.seqs);
        }
        for (company_id, seqs) in &mut waiting {
            seqs.sort_unstable();
            for seqs in seqs.chunks(10_000) {
                append(&mut tx, *company_id, seqs).await?;
            }
        }
        tx.commit().await?;
        if waiting.is_empty() {
            return Ok(());
        }
    }
}

async fn append(db: &mut PgConnection, company_id: Uuid, seqs: &[i64]) -> ApiResult<()> {
    let (length, mut hash) = head(&mut *db, company_id).await?;
    let sql = concat!(
        "SELECT e.id, ",
        row_text!(),
        " FROM unnest($2) due (seq) LEFT JOIN audit_events e ON company_id = $1 AND e.seq = due.seq ORDER BY due.seq"
    );
    let rows: Vec<(Option<Uuid>, String)> = sqlx::query_as(sql)
        .bind(company_id)
        .bind(seqs)
        .fetch_all(&mut *db)
        .await?;
    let mut ids = Vec::new();
    let mut hashes = Vec::new();
    for (id, text) in rows {
        hash = link(&hash, &text);
        ids.push(id);
        hashes.push(hash.clone());
    }
    sqlx::query!(
        "INSERT INTO audit_chain (company_id, position, seq, event_id, hash)
         SELECT $1, $2 + place, seq, id, hash FROM unnest($3::bigint[], $4::uuid[], $5::bytea[]) WITH ORDINALITY link (seq, id, hash, place)",
        company_id,
        length,
        seqs,
        &ids as &[Option<Uuid>],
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

/// Takes out of `saved_heads` each hash that an intact stretch of a chain holds.
pub async fn verify_chains(
    service: &Service,
    saved_heads: &mut HashSet<Vec<u8>>,
) -> ApiResult<Vec<Verdict>> {
    extend_chains(service).await?;
    let mut tx = service
        .pool
        .begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        .await?;
    let mut verdicts = Vec::new();
    for company in sqlx::query!("SELECT id, name FROM companies ORDER BY created_at")
        .fetch_all(&mut *tx)
        .await?
    {
        verdicts.push(Verdict {
            company: company.name,
            outcome: verify(&mut tx, company.id, saved_heads).await?,
        });
    }
    Ok(verdicts)
}

#[derive(sqlx::FromRow)]
struct Link {
    position: i64,
    seq: i64,
    hash: Vec<u8>,
    /// Whether there is a row with this seq, and whether the row that was chained has another one now.
    present: bool,
    moved: bool,
    text: String,
}

async fn verify(
    db: &mut PgConnection,
    company_id: Uuid,
    saved_heads: &mut HashSet<Vec<u8>>,
) -> ApiResult<Result<AuditHead, String>> {
    let sql = concat!(
        "SELECT position, c.seq, hash, e.id IS NOT NULL AS present,
             e.id IS DISTINCT FROM event_id AND EXISTS (SELECT FROM audit_events WHERE company_id = $1 AND id = event_id OFFSET 0) AS moved, ",
        row_text!(),
        " AS text FROM audit_chain c LEFT JOIN audit_events e USING (company_id, seq) WHERE c.company_id = $1 ORDER BY position"
    );
    let mut links = sqlx::query_as::<_, Link>(sql)
        .bind(company_id)
        .fetch(&mut *db);
    let mut rows = 0;
    let mut hash = Vec::new();
    while let Some(next) = links.try_next().await? {
        (rows, hash) = (rows + 1, link(&hash, &next.text));
        let fault = match next {
            Link { position, seq, .. } if position != rows => {
                format!("a row before seq {seq} was removed")
            }
            Link {
                moved: true, seq, ..
            } => format!("the row with seq {seq} was reordered"),
            Link {
                present: false,
                seq,
                ..
            } => format!("the row with seq {seq} was removed"),
            Link { seq, .. } if next.hash != hash => format!("the row with seq {seq} was altered"),
            _ => {
                saved_heads.remove(&hash);
                continue;
            }
        };
        return Ok(Err(fault));
    }
    drop(links);
    let stray = sqlx::query_scalar!(
        "SELECT min(seq) FROM (
             SELECT seq FROM audit_events WHERE company_id = $1 EXCEPT SELECT seq FROM audit_chain WHERE company_id = $1
             EXCEPT SELECT unnest(seqs) FROM audit_backlog WHERE company_id = $1
         ) stray",
        company_id,
    );
    Ok(match stray.fetch_one(db).await? {
        Some(seq) => Err(format!(
            "the row with seq {seq} was added outside the chain"
        )),
        None => Ok(AuditHead {
            rows,
            hash: (rows > 0).then(|| hex::encode(hash)),
        }),
    })
}
