//! The answers that a receiver gets. js/engine/answers.ts says what each field means.

use serde::Serialize;

use super::marks::Marks;
use super::route::Route;
use crate::diagnose::Report;
use crate::scheme::written::as_object;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Screening {
    Failure {
        failure: Report,
    },
    Handshake {
        reply: Reply,
    },
    Read {
        #[serde(skip_serializing_if = "Option::is_none")]
        tenant: Option<String>,
    },
    Probe {
        max_body_bytes: usize,
        failure: Report,
    },
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Admission {
    Failure {
        failure: Report,
        #[serde(skip_serializing_if = "Option::is_none")]
        genuine: Option<Verified>,
        #[serde(skip_serializing_if = "Option::is_none")]
        event: Option<Labels>,
    },
    Handshake {
        reply: Reply,
        #[serde(skip_serializing_if = "Option::is_none")]
        genuine: Option<Verified>,
    },
    Events {
        genuine: Verified,
        events: Vec<Event>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verified {
    pub secret_index: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed_at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed_tenant: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub id: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub route: Route,
    pub marks: Option<Marks>,
    pub range: Option<[usize; 2]>,
    /// It is to run, and the body is small and its own JSON, so its text can stand for it.
    pub is_kept_as_text: bool,
    pub is_last_chance: bool,
    pub failure: Option<Report>,
}

#[derive(Serialize)]
pub struct Labels {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
}

#[derive(Serialize)]
pub struct Reply {
    pub status: u16,
    #[serde(serialize_with = "as_object")]
    pub headers: Vec<(String, String)>,
    pub body: String,
}
