//! The OpenAPI document, made from the operation table.

use axum::http::Method;
use foldback_model::{ApiError, InspectionQuery, JsonObject};
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{Gate, Operation, PERMIT_HEADER, Transport, operations, streams};

pub(super) fn document() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut generator = settings.for_serialize().into_generator();
    let mut paths = json!({});
    for operation in operations().iter().chain(streams()) {
        paths[operation.route.path][operation.route.method.as_str().to_lowercase()] =
            describe(operation, &mut generator);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Foldback",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Each operation not tagged `streams` is also served at `POST /rpc/{operationId}`, with its parameters in the JSON body.",
        },
        "security": [{ "key": [] }, { "session": [] }],
        "paths": paths,
        "components": {
            "schemas": generator.take_definitions(true),
            "securitySchemes": {
                "key": { "type": "http", "scheme": "bearer" },
                "plugin": { "type": "http", "scheme": "bearer" },
                "permit": { "type": "apiKey", "in": "header", "name": PERMIT_HEADER },
                "session": { "type": "apiKey", "in": "cookie", "name": "foldback_session" },
            },
        },
    })
}

fn describe(operation: &Operation, generator: &mut SchemaGenerator) -> Value {
    let route = &operation.route;
    let content = |schema: Value| json!({ "application/json": { "schema": schema } });
    let success = json!({ "description": "Success", "content": content((operation.output)(generator).to_value()) });
    let failure = json!({ "description": "Failure", "content": content(generator.subschema_for::<ApiError>().to_value()) });
    let mut described = json!({
        "operationId": route.name,
        "summary": route.doc.trim(),
        "tags": [route.subject],
        "responses": { route.status.to_string(): success, "default": failure },
    });
    if route.status == 201
        && ["idempotencyKey", "subjectId", "baseRevisionId"]
            .iter()
            .any(|name| operation.field(name).is_some())
    {
        described["responses"]["200"] =
            json!({ "description": "It existed already", "content": success["content"] });
    }
    match route.gate {
        Gate::Public => described["security"] = json!([]),
        Gate::Plugin => described["security"] = json!([{ "plugin": [] }]),
        Gate::Member => {}
    }

    let has_body = ![Method::GET, Method::DELETE].contains(&route.method);
    let is_required = |name: &str| {
        operation.input["required"]
            .as_array()
            .is_some_and(|names| names.contains(&name.into()))
            && (route.gate, name) != (Gate::Plugin, "companyId")
    };
    let mut parameters = Vec::new();
    let mut body = JsonObject::new();
    for (name, schema) in operation.input["properties"]
        .as_object()
        .into_iter()
        .flatten()
    {
        let in_path = operation
            .path_parameters()
            .any(|parameter| parameter == name);
        if in_path || !has_body || name == "companyId" {
            let place = if in_path { "path" } else { "query" };
            parameters.push(json!({ "name": name, "in": place, "required": is_required(name), "schema": schema }));
        } else {
            body.insert(name.clone(), schema.clone());
        }
    }
    described["parameters"] = parameters.into();
    if has_body {
        let required: Vec<_> = body.keys().filter(|name| is_required(name)).collect();
        let schema = json!({ "type": "object", "properties": body, "required": required, "additionalProperties": false });
        described["requestBody"] =
            json!({ "required": !required.is_empty(), "content": content(schema) });
    }
    let bytes = json!({ "type": "string", "contentMediaType": "application/octet-stream" });
    match operation.transport {
        Transport::Upload => {
            let form =
                json!({ "type": "object", "properties": { "file": bytes }, "required": ["file"] });
            described["requestBody"] = json!({ "required": true, "content": { "multipart/form-data": { "schema": form } } });
        }
        Transport::Download => {
            described["responses"]["200"]["content"] = json!({ "*/*": { "schema": bytes } })
        }
        Transport::Mcp => {
            described["requestBody"] =
                json!({ "required": true, "content": content(json!({ "type": "object" })) })
        }
        Transport::Inspection => {
            described["security"] = json!([{ "permit": [] }]);
            described["requestBody"] = json!({ "required": true, "content": content(generator.subschema_for::<InspectionQuery>().to_value()) });
        }
        Transport::Json | Transport::Socket => {}
    }
    described
}
