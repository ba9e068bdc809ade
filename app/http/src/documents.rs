//! What is served to anyone and never varies: the OpenAPI document, and the skills that teach agents the API.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::openapi;

const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown; charset=utf-8";

const SKILL_FILES: [(&str, &str); 3] = [
    (
        "/api/skills/paperclip",
        include_str!("../../../skills/paperclip/SKILL.md"),
    ),
    (
        "/api/skills/paperclip-create-agent",
        include_str!("../../../skills/paperclip-create-agent/SKILL.md"),
    ),
    (
        "/api/skills/paperclip/references/api-reference.md",
        include_str!("../../../skills/paperclip/references/api-reference.md"),
    ),
];

pub struct Document {
    pub path: &'static str,
    pub content_type: &'static str,
    pub body: String,
}

pub fn documents() -> &'static [Document] {
    static ALL: LazyLock<Vec<Document>> = LazyLock::new(|| {
        let mut all = vec![
            generated("/api/openapi.json", openapi::document()),
            generated("/api/skills/index", skill_index()),
        ];
        for (path, text) in SKILL_FILES {
            all.push(Document {
                path,
                content_type: MARKDOWN,
                body: text.into(),
            });
        }
        all
    });
    &ALL
}

fn generated(path: &'static str, body: Value) -> Document {
    Document {
        path,
        content_type: JSON,
        body: body.to_string(),
    }
}

/// Lists each skill, and not the files under it.
fn skill_index() -> Value {
    let mut skills = Vec::new();
    for (path, _) in SKILL_FILES {
        let name = path.trim_start_matches("/api/skills/");
        if !name.contains('/') {
            skills.push(json!({ "name": name, "path": path }));
        }
    }
    json!({ "skills": skills })
}
