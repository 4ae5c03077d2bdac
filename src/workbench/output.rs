//! What the run left behind: each buffer as numbers and as a picture, and what was printed.

use crate::lab::Lab;
use crate::ui::format::{counted, grouped};
use leptos::html::Canvas;
use leptos::prelude::*;
use sim_core::execute::MAX_PRINTED_BYTES;
use sim_core::report::{BufferSummary, Checked, EXCERPT_SIDE, Excerpt, Look, NOT_FINITE, Picture};
use warpscope_worker::Order;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlSelectElement, ImageData, MouseEvent};

const NOT_FINITE_COLOUR: [u8; 4] = [197, 54, 79, 255];

pub fn view(lab: Lab) -> AnyView {
    let outcome = lab.run.outcome;
    let buffers =
        Memo::new(move |_| outcome.read().as_ref().map(|it| it.buffers.clone()).unwrap_or_default());
    let checked = Memo::new(move |_| outcome.read().as_ref().map_or(Checked::SoFar, |it| it.checked));
    let status = move || match checked.get() {
        Checked::SoFar if lab.run.trouble.read().is_some() => "The kernel has not run.",
        Checked::SoFar => {
            "The buffers, and what printf writes, appear when the whole launch has been simulated."
        }
        Checked::UntilStopped => "As they were when the run stopped, before its end.",
        _ if buffers.read().is_empty() => "This kernel is given none.",
        _ => "As the whole launch leaves them.",
    };
    // The reader's place outlives a run, so that two runs can be compared.
    let place = RwSignal::new(None::<(Vec<BufferSummary>, Look)>);
    let look = Memo::new(move |_| match (place.get(), buffers.get()) {
        (Some((then, look)), now) if then == now => Some(look),
        (_, now) => start_of(&now, now.iter().rposition(|buffer| buffer.is_writable).unwrap_or(0)),
    });
    let set_look = Callback::new(move |look| place.set(Some((buffers.get(), look))));
    Effect::new(move || _ = look.get().map(|look| lab.run.send(Order::Look(look))));
    let contents = move || {
        let excerpt = lab.run.excerpt.get()?;
        let buffers = buffers.get();
        let buffer = buffers.get(excerpt.look.buffer)?.clone();
        Some(view! {
            {controls(buffers, excerpt.look, set_look)}
            <div class="contents">{numbers(&excerpt, &buffer)}{picture(excerpt, buffer.len, set_look)}</div>
        })
    };
    let printed = move || {
        let text = outcome.read().as_ref().map(|it| it.printed.clone()).filter(|text| !text.is_empty())?;
        let note = match text.len() {
            MAX_PRINTED_BYTES.. => "The first megabyte; the rest was dropped.",
            _ => "In the order in which the warps ran.",
        };
        Some(view! {
            <header><h2>"Printed"</h2><p class="status">{note}</p></header>
            <pre class="printed" tabindex="0" role="region" aria-label="What printf wrote">{text}</pre>
        })
    };
    view! {
        <section class="figure output" data-figure="output" data-ready=move || checked.get() != Checked::SoFar>
            {printed}
            <header><h2>"Buffers"</h2><p class="status">{status}</p></header>
            {contents}
        </section>
    }
    .into_any()
}

fn start_of(buffers: &[BufferSummary], buffer: usize) -> Option<Look> {
    Some(Look { buffer, row_length: buffers.get(buffer)?.row_length, element: 0 })
}

fn controls(buffers: Vec<BufferSummary>, look: Look, set_look: Callback<Look>) -> AnyView {
    let option = |(index, buffer): (usize, &BufferSummary)| {
        let text =
            format!("{}: {}", buffer.name, counted(buffer.len, &format!("{} value", buffer.element.name())));
        view! { <option prop:selected=index == look.buffer>{text}</option> }
    };
    let options = buffers.iter().enumerate().map(option).collect_view();
    let choose = move |event| {
        let index = event_target::<HtmlSelectElement>(&event).selected_index();
        start_of(&buffers, index as usize).inspect(|&look| set_look.run(look));
    };
    let number = move |label: &'static str, value: Option<u64>, change: fn(Look, Option<u64>) -> Look| {
        let set = move |event| set_look.run(change(look, event_target_value(&event).parse().ok()));
        let text = value.map(|value| value.to_string()).unwrap_or_default();
        view! { <label>{label}<input type="number" min="0" prop:value=text on:change=set /></label> }
    };
    view! {
        <div class="look">
            <select aria-label="Buffer" on:change=choose>{options}</select>
            {number("Go to element", Some(look.element), |look, at| Look { element: at.unwrap_or(0), ..look })}
            {number("Draw in rows of", look.row_length, |look, length| Look { row_length: length.filter(|&length| length > 0), ..look })}
        </div>
    }
    .into_any()
}

fn numbers(Excerpt { look, rows, .. }: &Excerpt, buffer: &BufferSummary) -> AnyView {
    let Some((start, widest)) = rows.first() else { return ().into_any() };
    let column =
        |step: u64| look.row_length.map_or(format!("+{step}"), |length| grouped(start % length + step));
    let heading = |step| view! { <th scope="col">{column(step)}</th> };
    let row = |(first, numbers): &(u64, Vec<String>)| {
        let name =
            look.row_length.map_or(format!("[{first}]"), |length| format!("row {}", grouped(first / length)));
        let cell = |(index, text): (u64, &String)| {
            view! { <td aria-current=(index == look.element).then_some("true")>{text.clone()}</td> }
        };
        view! { <tr><th scope="row">{name}</th>{(*first..).zip(numbers).map(cell).collect_view()}</tr> }
    };
    view! {
        <div class="numbers" tabindex="0" role="region" aria-label="Values">
            <table>
                <tr><th scope="col">{buffer.name.clone()}</th>{(0..widest.len() as u64).map(heading).collect_view()}</tr>
                {rows.iter().map(row).collect_view()}
            </table>
        </div>
    }
    .into_any()
}

fn picture(Excerpt { look, rows: shown, picture }: Excerpt, len: u64, set_look: Callback<Look>) -> AnyView {
    let (Some(picture), Some(columns), Some(&(first, _))) = (picture, look.row_length, shown.first()) else {
        return ().into_any();
    };
    let rows = len.div_ceil(columns);
    let range = match picture.least == picture.greatest {
        true => format!("every value drawn is {}", picture.least),
        false => format!("black is {}, white is {}", picture.least, picture.greatest),
    };
    let odd = if picture.shades.contains(&NOT_FINITE) { ", red is infinite or NaN" } else { "" };
    let caption = format!("{} of {}: {range}{odd}.", counted(rows, "row"), grouped(columns));
    let node = NodeRef::<Canvas>::new();
    Effect::new(move || _ = node.get().and_then(|canvas| paint(&canvas, &picture)));
    let pick = move |event: MouseEvent| {
        let canvas = event_target::<HtmlCanvasElement>(&event);
        let along = |at: i32, pixels: i32, count: u64| {
            (at.max(0) as u64 * count / pixels.max(1) as u64).min(count - 1)
        };
        let row = along(event.offset_y(), canvas.client_height(), rows);
        set_look.run(Look {
            element: row * columns + along(event.offset_x(), canvas.client_width(), columns),
            ..look
        });
    };
    let (left, top) = (first % columns, first / columns);
    let frame = format!("--columns:{columns};--rows:{rows};--left:{left};--top:{top};--side:{EXCERPT_SIDE}");
    view! {
        <figure>
            <div style=frame><canvas node_ref=node role="img" aria-label=caption.clone() on:click=pick /><i /></div>
            <figcaption>{caption} " Click a place to see its numbers."</figcaption>
        </figure>
    }
    .into_any()
}

fn paint(canvas: &HtmlCanvasElement, Picture { width, shades, .. }: &Picture) -> Option<()> {
    let colour =
        |&shade: &u8| if shade == NOT_FINITE { NOT_FINITE_COLOUR } else { [shade, shade, shade, u8::MAX] };
    let pixels: Vec<u8> = shades.iter().flat_map(colour).collect();
    let image = ImageData::new_with_u8_clamped_array(Clamped(&pixels), *width).ok()?;
    canvas.set_width(image.width());
    canvas.set_height(image.height());
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.put_image_data(&image, 0.0, 0.0).ok()
}
