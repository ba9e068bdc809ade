//! Changing your password.

use foldback_api::change_password;
use foldback_model::accounts::ChangePassword;
use leptos::prelude::*;

use super::ONE_LINE_FORM;
use crate::components::{Field, Form, FormError, Section, SubmitButton, TextInput};
use crate::data::use_save;
use crate::overlays::use_overlays;

#[component]
pub fn PasswordChange() -> impl IntoView {
    let overlays = use_overlays();
    let current = Field::new("Current password");
    let new = Field::new("New password");
    let save = use_save(move |_| async move {
        let change = ChangePassword {
            current_password: Some(current.parse()?),
            new_password: new.parse()?,
        };
        change_password(change).await?;
        current.clear();
        new.clear();
        overlays.say("Password changed. Your other sessions have ended.");
        Ok(())
    });
    view! {
        <Section title="Password" hint="Changing it ends your other sessions, but not your keys.">
            <div class="card p-4">
                <Form save class=ONE_LINE_FORM>
                    <TextInput field=current kind="password" autocomplete="current-password" />
                    <TextInput
                        field=new
                        kind="password"
                        autocomplete="new-password"
                        placeholder="At least 8 characters"
                    />
                    <SubmitButton save class="md:h-8">
                        "Change password"
                    </SubmitButton>
                    <FormError save />
                </Form>
            </div>
        </Section>
    }
}
