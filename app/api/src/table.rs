//! What the operation table means to the UI.

/// Each row names a function of the service, and gives its REST method, path and success status.
/// Here it becomes a server function of the same name.
macro_rules! operations {
    ($(
        $(#[doc = $doc:literal])+
        $method:ident $path:literal $status:literal
            $subject:ident::$name:ident($input:ident) -> $output:ty;
    )+) => { pastey::paste! {$(
        $(#[doc = $doc])+
        #[leptos::server(
            name = [<$name:camel Fn>],
            prefix = "/rpc",
            endpoint = "" $name,
            protocol = $crate::rpc::Rpc
        )]
        pub async fn $name(
            #[server(flatten)] input: $input,
        ) -> Result<$output, foldback_model::ApiError> {
            $crate::backend::call(stringify!($name), Box::new(input)).await
        }
    )+}};
}

/// Names the files of rows.
macro_rules! subjects {
    ($($subject:ident,)+) => {$(
        mod $subject;
        pub use $subject::*;
    )+};
}
