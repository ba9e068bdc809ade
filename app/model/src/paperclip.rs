//! The constant fields that replies carry only because Paperclip's clients expect them.
//!
//! A reply includes its constants as one field, which its maker sets to `Default::default()`:
//!
//! ```text
//! #[serde(flatten, skip_deserializing)]
//! pub paperclip: paperclip::RoutineFields,
//! ```
//!
//! The values are private, so no domain or page can set one or depend on it, and the browser does not parse them.
//! A field that repeats another under Paperclip's name, such as `executionRunId`, is not constant and stays in its reply.

use crate::SubjectType;
use crate::agents::{KeyScope, KeyScopeKind};

/// Declares structs whose only value is their `Default`.
///
/// A field's doc comment goes in the OpenAPI document. A struct takes none, which would become its reply's description.
macro_rules! constant_fields {
    ($($name:ident { $($(#[$doc:meta])* $field:ident: $type:ty = $value:expr,)+ })+) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $($(#[$doc])* $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $value,)+ }
            }
        }
    )+};
}

constant_fields! {
    AgentAccessFields {
        /// Always empty: `permissions` is all that an agent holds.
        grants: Vec<String> = Vec::new(),
    }

    BudgetPolicyFields {
        /// Always true.
        hard_stop_enabled: bool = true,
    }

    CompanyFields {
        status: &'static str = "active",
    }

    DocumentFields {
        /// Always `markdown`.
        format: &'static str = "markdown",
    }

    HealthFields {
        deployment_mode: &'static str = "authenticated",
        deployment_exposure: &'static str = "private",
    }

    LogFields {
        store: &'static str = "database",
    }

    MeFields {
        /// Always false: Foldback has no instance-wide admin.
        is_instance_admin: bool = false,
    }

    MembershipFields {
        principal_type: SubjectType = SubjectType::User,
        status: &'static str = "active",
        /// Always empty: a role is all that a member holds.
        grants: Vec<String> = Vec::new(),
    }

    MyMembershipFields {
        status: &'static str = "active",
    }

    NewAgentKeyFields {
        scope: KeyScope = KeyScope { kind: KeyScopeKind::Standard },
    }

    RoutineFields {
        /// Always empty: a payload is quoted, and never filled into a routine's text.
        variables: Vec<String> = Vec::new(),
    }

    RunEventFields {
        /// Always `system`.
        stream: &'static str = "system",
    }

    RunOutputFields {
        /// Always false.
        truncated: bool = false,
    }

    SidebarBadgesFields {
        /// Always 0: people join by invitation.
        join_requests: i64 = 0,
    }

    StatusCardFields {
        /// Always `active`.
        state: &'static str = "active",
    }
}
