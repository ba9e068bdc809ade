//! What the operation table means to the UI.

/// Makes a server function of each row, with the name of the row's function in the service.
macro_rules! operations {
    ($(
        tag $tag:literal:
        $(
            $(#[doc = $doc:literal])+
            $method:ident $path:literal $status:literal
                $subject:ident::$name:ident($input:ty) -> $output:ty $(, $flag:ident)*;
        )+
    )+) => { pastey::paste! {$($(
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
    )+)+}};
}

/// Names the files of rows.
macro_rules! subjects {
    ($($subject:ident,)+) => {$(
        mod $subject;
        pub use $subject::*;
    )+};
}
