//! The operation table's syntax.

/// Each row names a function of the service, and gives its REST method, path and success status. It becomes
/// a server function of the same name and an [`Operation`](crate::http::Operation) in this module's `rows()`.
/// The doc comment is the text in OpenAPI.
macro_rules! operations {
    ($(
        $(#[doc = $doc:literal])+
        $method:ident $path:literal $status:literal $subject:ident::$name:ident($input:ident) -> $output:ty;
    )+) => { pastey::paste! {
        $(
            $(#[doc = $doc])+
            #[leptos::server(name = [<$name:camel Fn>], prefix = "/rpc", endpoint = "" $name, protocol = $crate::rpc::Rpc)]
            pub async fn $name(#[server(flatten)] input: $input) -> Result<$output, foldback_model::ApiError> {
                // Boxed, because a page joins many of these, and their sum would overflow a thread's stack.
                Box::pin([<run_ $name>]($crate::http::Call::current()?, input)).await
            }

            #[cfg(feature = "ssr")]
            async fn [<run_ $name>](call: $crate::http::Call, input: $input) -> foldback_model::ApiResult<$output> {
                call.admit($crate::http::gate_of(foldback_service::$subject::$name)).await?;
                let outcome = foldback_service::$subject::$name($crate::http::Principal::of(&call)?, input).await?;
                let reply: $output = $crate::http::Outcome::deliver(outcome, &call);
                call.served(stringify!($name), &reply).await?;
                Ok(reply)
            }
        )+

        #[cfg(feature = "ssr")]
        pub(super) fn rows() -> Vec<$crate::http::Operation> {
            vec![$(
                $crate::http::Operation::new(
                    $crate::http::Route {
                        name: stringify!($name),
                        subject: stringify!($subject),
                        doc: concat!($($doc),+),
                        method: axum::http::Method::$method,
                        path: concat!("/api", $path),
                        status: $status,
                        gate: $crate::http::gate_of(foldback_service::$subject::$name),
                    },
                    [<run_ $name>],
                ),
            )+]
        }
    }};
}
