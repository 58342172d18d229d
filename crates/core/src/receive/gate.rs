//! One receiver's way in: every decision from a request's headers to its events' keys.

use std::borrow::Cow;
use std::rc::Rc;

use super::answer::{Admission, Event, Reply, Screening, Verified};
use super::events::{Events, event_paths};
use super::handshake::Candidate;
use super::marks::{KeysOfId, Policy, Scope};
use super::options::{GateOptions, SecretsOption, TenantOption};
use super::route::{Route, Router};
use crate::algorithm::VerifyingKey;
use crate::body::fields::Fields;
use crate::body::form;
use crate::diagnose::Report;
use crate::event::label_in;
use crate::failure::{Failure, SetupProblem};
use crate::key::{Keys, Secret, text};
use crate::limits::MAX_PROBE_BYTES;
use crate::request::url::Url;
use crate::request::{Clock, Envelope, Request};
use crate::scheme::Scheme;
use crate::scheme::definition::paths_of;
use crate::scheme::handshake::{Handshake, Place};
use crate::verify::{check_headers, verify_with_key};

pub struct Gate {
    scheme: Rc<Scheme>,
    options: GateOptions,
    fixed_keys: Option<Keys<'static>>,
    policy: Policy,
    router: Router,
    /// Every field of the body that a decision depends on.
    paths: Vec<String>,
    scope_of_no_tenant: Scope,
}

/// What a genuine request turns out to hold.
enum Content {
    Handshake(Reply),
    Events(Vec<Event>),
}

impl Gate {
    /// `secrets` are read only if the options say that they are fixed.
    pub fn new(
        scheme: Rc<Scheme>,
        mut options: GateOptions,
        secrets: &[Secret],
    ) -> Result<Self, Failure> {
        let fixed_keys = match options.secrets {
            SecretsOption::Fixed => Some(Keys::read(&scheme, secrets)?.prepare()),
            SecretsOption::Function | SecretsOption::None => None,
        };
        check_options(&scheme, &options).map_err(Failure::Setup)?;
        let policy = Policy::of(&scheme).ok_or(Failure::Setup(SetupProblem::NeedsDuplicates))?;
        let token = options.verify_token.as_deref().map(text::trim);
        options.verify_token = token.filter(|token| !token.is_empty()).map(str::to_owned);

        let router = Router::new(&options);
        let in_handshakes = scheme.handshakes.iter().flat_map(Handshake::places);
        let mut paths: Vec<String> = (event_paths(&scheme, &router))
            .chain(paths_of(&scheme.tenant))
            .chain(scheme.batch.as_ref().map(|batch| batch.field.as_str()))
            .chain(in_handshakes.filter(|it| matches!(it, Place::Field(_))).filter_map(Place::path))
            .map(str::to_owned)
            .collect();
        paths.sort_unstable();
        paths.dedup();
        let scope_of_no_tenant = Scope::new(&scheme, &options.namespace, "", "");
        Ok(Self { scheme, options, fixed_keys, policy, router, paths, scope_of_no_tenant })
    }

    pub fn scheme(&self) -> &Scheme {
        &self.scheme
    }

    /// What the headers and the clock say. `request.url` is the request's own path, with its query.
    pub fn screen(&self, request: &Request, now_ms: f64) -> Screening {
        let scheme = self.scheme();
        let read = || {
            let tenant = request.header_text(&scheme.places.tenant).map(Cow::into_owned);
            Screening::Read { tenant }
        };
        let Err(failure) = check_headers(scheme, request, Some(self.clock(now_ms))) else {
            return read();
        };
        let keys = self.fixed_keys.as_ref().ok_or(Failure::SecretMissing);
        let can_be_probe = |it: &Handshake| it.unsigned && it.is_known_by_body();
        match self.answer_unsigned(request, keys, now_ms) {
            Some(Ok(reply)) => Screening::Handshake { reply },
            // Its reply needs a key that is yet to be looked up.
            Some(Err(Failure::SecretMissing)) => read(),
            Some(Err(failure)) => Screening::Failure { failure: self.report(failure) },
            None if scheme.handshakes.iter().any(can_be_probe) => {
                Screening::Probe { max_body_bytes: MAX_PROBE_BYTES, failure: self.report(failure) }
            }
            None => Screening::Failure { failure: self.report(failure) },
        }
    }

    /// The one answer about a delivery. `tenant` and `secrets` are what the user's functions gave.
    pub fn admit(
        &self,
        request: &Request,
        now_ms: f64,
        tenant: &str,
        secrets: &[Secret],
    ) -> Admission {
        let (scheme, tenant) = (self.scheme(), tenant.trim());
        let looked_up;
        let keys = match &self.fixed_keys {
            Some(keys) => Ok(keys),
            None => {
                looked_up = Keys::read(scheme, secrets);
                looked_up.as_ref().map_err(|&failure| self.blame_lookup(failure, request))
            }
        };
        let lacks_tenant = self.options.tenant == TenantOption::Function && tenant.is_empty();
        let keys = if lacks_tenant { Err(Failure::TenantMissing) } else { keys };

        let url = self.signed_url(request.url);
        let as_signed = Request { url: &url, ..*request };
        let (verdict, key) = match verify_with_key(scheme, &as_signed, keys, self.clock(now_ms)) {
            Ok(passed) => passed,
            Err(failure) => {
                return match self.answer_unsigned(request, keys, now_ms).unwrap_or(Err(failure)) {
                    Ok(reply) => Admission::Handshake { reply, genuine: None },
                    Err(it) => Admission::Failure { failure: self.report(it), genuine: None },
                };
            }
        };
        let mut genuine = Verified {
            secret_index: verdict.secret_index,
            signed_at: verdict.signed_at_ms.map(|ms| ms as u64),
            tenant: (!tenant.is_empty()).then(|| tenant.to_owned()),
            signed_tenant: None,
        };
        match self.open(request, key, &mut genuine) {
            Ok(Content::Events(events)) => Admission::Events { genuine, events },
            Ok(Content::Handshake(reply)) => Admission::Handshake { reply, genuine: Some(genuine) },
            Err(it) => Admission::Failure { failure: self.report(it), genuine: Some(genuine) },
        }
    }

    /// For a queue's worker: the handler of an event that was admitted earlier.
    pub fn route(&self, body: &[u8], kind: Option<&str>) -> Result<Route, Failure> {
        let scheme = self.scheme();
        let has_paths = self.router.paths(scheme).next().is_some();
        let json = form::to_json(scheme.forms, if has_paths { body } else { &[] });
        let fields = Fields::read(&json, self.router.paths(scheme)).unwrap_or_default();
        self.router.route(scheme, kind, &fields)
    }

    /// The keys that must be cleared for the event with this id to run again.
    pub fn keys_of(&self, id: &str, tenant: &str, signed: &str) -> Result<KeysOfId, Failure> {
        // A tenant that only the sender's header names is reported, but scopes nothing.
        let scopes = self.options.tenant == TenantOption::Function || self.scheme.signs_tenant();
        let keys = self
            .scope(signed, if scopes { tenant } else { "" })
            .keys_of(self.policy, id.as_bytes());
        keys.filter(|_| self.scheme.id.is_some()).ok_or(Failure::Setup(SetupProblem::CannotForget))
    }

    /// Reads a body whose signature has passed, once, and notes its tenant in `genuine`.
    fn open(
        &self,
        request: &Request,
        key: &VerifyingKey,
        genuine: &mut Verified,
    ) -> Result<Content, Failure> {
        let (scheme, options) = (self.scheme(), &self.options);
        let json = self.json_of(request);
        let fields = self.fields_of(&json);
        let is_event = fields.is_some();
        let fields = fields.unwrap_or_default();

        let claimed = request.header_text(&scheme.places.tenant);
        let signed = label_in(&scheme.tenant, &fields);
        let tenant = genuine.tenant.as_deref().unwrap_or_default();
        let scope = self.scope(signed.as_deref().unwrap_or_default(), tenant);
        let is_mismatch = scheme.signs_tenant() && claimed.is_some() && claimed != signed;
        let named = match scheme.signs_tenant() {
            true => signed.clone(),
            false => claimed.filter(|_| options.tenant == TenantOption::Unset),
        };
        genuine.tenant = genuine.tenant.take().or(named.map(Cow::into_owned));
        genuine.signed_tenant = signed.map(Cow::into_owned);

        let candidate = Candidate { scheme, request, fields: &fields };
        if let Some(handshake) = candidate.find(|it| !it.unsigned || it.is_known_by_body()) {
            let token = options.verify_token.as_deref();
            return candidate.reply(handshake, token, Ok(key)).map(Content::Handshake);
        }
        if !is_event {
            return Err(Failure::BodyInvalid);
        }
        if is_mismatch {
            return Err(Failure::InstallationMismatch);
        }
        let (router, policy) = (&self.router, self.policy);
        let signed_at_ms = genuine.signed_at.unwrap_or_default();
        let events = Events { scheme, options, router, policy, scope, request, signed_at_ms };
        events.read(&fields).map(Content::Events)
    }

    /// The reply to a request that did not pass, if it is a handshake that needs no signature.
    fn answer_unsigned(
        &self,
        request: &Request,
        keys: Result<&Keys, Failure>,
        now_ms: f64,
    ) -> Option<Result<Reply, Failure>> {
        let scheme = self.scheme();
        let has_any = scheme.handshakes.iter().any(|handshake| handshake.unsigned);
        if !has_any || request.body.len() > MAX_PROBE_BYTES {
            return None;
        }
        let json = self.json_of(request);
        let fields = self.fields_of(&json).unwrap_or_default();
        let candidate = Candidate { scheme, request, fields: &fields };
        // An event whose key is wrong must not get a 2xx because of a header or a query beside it.
        let is_signed = Envelope::is_on(scheme, request);
        let handshake =
            candidate.find(|it| it.unsigned && (it.is_known_by_body() || !is_signed))?;
        let key = keys.and_then(|keys| {
            let live = keys.iter().find(|key| key.is_live(now_ms));
            live.map(|key| &key.material).ok_or(Failure::SecretExpired)
        });
        Some(candidate.reply(handshake, self.options.verify_token.as_deref(), key))
    }

    /// A body that no decision depends on is not read.
    fn json_of<'a>(&self, request: &Request<'a>) -> Cow<'a, [u8]> {
        if self.paths.is_empty() {
            b"{}".into()
        } else {
            form::to_json(self.scheme.forms, request.body)
        }
    }

    fn fields_of<'json>(&self, json: &'json [u8]) -> Option<Fields<'_, 'json>> {
        Fields::read(json, self.paths.iter().map(String::as_str))
    }

    /// A key that a function has not found may only be late, so the sender must try again.
    fn blame_lookup(&self, failure: Failure, request: &Request) -> Failure {
        let scheme = self.scheme();
        if failure != Failure::SecretMissing || self.options.secrets == SecretsOption::None {
            return failure;
        }
        let places = &scheme.places.tenant;
        let is_unnamed =
            scheme.signs_tenant() && !places.is_empty() && request.header(places).is_none();
        if is_unnamed { Failure::InstallationMissing } else { Failure::InstallationUnknown }
    }

    fn signed_url(&self, path: &str) -> String {
        let registered = self.options.url.as_deref().filter(|_| self.scheme.signs_url());
        registered.and_then(Url::read).map(|url| url.with_query_of(path)).unwrap_or_default()
    }

    fn scope(&self, signed_tenant: &str, tenant: &str) -> Scope {
        match (signed_tenant, tenant) {
            ("", "") => self.scope_of_no_tenant,
            _ => Scope::new(&self.scheme, &self.options.namespace, signed_tenant, tenant),
        }
    }

    fn clock(&self, now_ms: f64) -> Clock {
        Clock { now_ms, tolerance_seconds: self.options.tolerance_seconds }
    }

    fn report(&self, failure: Failure) -> Report {
        Report::new(&self.scheme, failure)
    }
}

fn check_options(scheme: &Scheme, options: &GateOptions) -> Result<(), SetupProblem> {
    let may_have_tenants = options.secrets == SecretsOption::Function && !scheme.signs_tenant();
    if may_have_tenants && options.tenant == TenantOption::Unset {
        return Err(SetupProblem::NeedsTenant);
    }
    if !options.takes_all && scheme.event_type.is_none() && scheme.names.is_empty() {
        return Err(SetupProblem::NeedsOtherwise);
    }
    let needs_url = scheme.signs_url() && options.secrets != SecretsOption::None;
    if needs_url && options.url.as_deref().and_then(Url::read).is_none() {
        return Err(SetupProblem::NeedsUrl);
    }
    Ok(())
}
