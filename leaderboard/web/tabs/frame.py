"""Gradio's look, and the blocks that hold our own HTML."""

import gradio as gr


def script(module: str, function: str) -> str:
    """A function of a file in static/, as Gradio takes JavaScript."""
    return f"async (...values) => (await import('/site/{module}.js')).{function}(...values)"


def html(value: str = "", *, on_load: str | None = None) -> gr.HTML:
    return gr.HTML(value, js_on_load=on_load, apply_default_css=False, elem_classes="gec")


def live_html(route: str, *names: str) -> gr.HTML:
    """Shows /tabs/ROUTE, for the values that the page's address gives to these names."""
    return html(on_load=f"({script('forms', 'showTab')})(element, {route!r}, {list(names)})")


def site_theme() -> gr.themes.Base:
    """System fonts, so that nothing is fetched before the table can be read."""
    fonts = [gr.themes.Font(name) for name in ("system-ui", "sans-serif")]
    return gr.themes.Base(primary_hue="blue", neutral_hue="slate", font=fonts).set(
        button_primary_background_fill="*primary_600",
        button_primary_background_fill_hover="*primary_700",
        button_cancel_background_fill="#b4232c",
        button_cancel_background_fill_dark="#b4232c",
        button_cancel_background_fill_hover="#961d25",
        button_cancel_background_fill_hover_dark="#961d25",
        button_cancel_text_color="white",
        button_cancel_text_color_hover="white",
        block_info_text_color="*neutral_500",
        block_title_text_color="*neutral_700",
        button_large_text_size="*text_md",
        input_border_width="1px",
    )
