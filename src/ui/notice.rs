//! Tells the reader what was wrong with the link that they opened.

use leptos::prelude::*;

pub fn link_notice(problems: Vec<String>) -> AnyView {
    let open = RwSignal::new(!problems.is_empty());
    let text = problems.join(" ");
    let notice = move || {
        view! {
            <div class="notice" role="alert">
                <p><strong>"Part of this link could not be used. "</strong>{text.clone()}</p>
                <button on:click=move |_| open.set(false)>"Dismiss"</button>
            </div>
        }
    };
    (move || open.get().then(&notice)).into_any()
}
