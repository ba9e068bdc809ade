//! What is served to anyone and never varies: the OpenAPI document, and the skills that teach agents the API.

use std::sync::LazyLock;

use serde_json::json;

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
        let skill = |(path, _): &(&str, _)| {
            Some(
                json!({ "name": path.strip_prefix("/api/skills/").filter(|name| !name.contains('/'))?, "path": path }),
            )
        };
        let index = json!({ "skills": Vec::from_iter(SKILL_FILES.iter().filter_map(skill)) });
        let generated = [
            ("/api/openapi.json", openapi::document()),
            ("/api/skills/index", index),
        ];
        let generated = generated.map(|(path, body)| Document {
            path,
            content_type: JSON,
            body: body.to_string(),
        });
        let written = SKILL_FILES.map(|(path, body)| Document {
            path,
            content_type: MARKDOWN,
            body: body.into(),
        });
        generated.into_iter().chain(written).collect()
    });
    &ALL
}
