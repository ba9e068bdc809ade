use super::html::{MAX_NESTING, size_limit, to_html};
use super::{outside_code, parsing, plain};

fn render(markdown: &str) -> String {
    to_html(markdown, "ACM")
}

fn targets(markdown: &str) -> Vec<String> {
    render(markdown)
        .split("href=\"")
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap().into())
        .collect()
}

#[test]
fn only_a_link_to_a_file_opens_in_a_new_tab() {
    let path = "/api/assets/00000000-0000-4000-8000-000000000001/content";
    assert!(render(&format!("[terms.pdf]({path})")).contains("<a target=\"_blank\" href="));
    assert!(!render("[The plan](/issues/ACM-1)").contains("target"));
}

#[test]
fn identifiers_paths_and_urls_become_links() {
    let text =
        "See acm-7, (ACM-8) and ACM-9의 /approvals/3f-2a. More: https://example.com/ACM-1?a=1.";
    let expected = [
        "/issues/ACM-7",
        "/issues/ACM-8",
        "/issues/ACM-9",
        "/approvals/3f-2a",
        "https://example.com/ACM-1?a=1",
    ];
    assert_eq!(targets(text), expected);
    assert_eq!(
        targets("[@Scout](agent://42) [ACM-1](/ACM/issues/ACM-2)"),
        ["/agents/42", "/issues/ACM-2"]
    );
}

#[test]
fn a_link_ends_where_people_expect() {
    let text = "(https://a.test/Foo_(bar)) /ACM/agents/7 /agents/한국, [![a](/x)](/y)";
    assert_eq!(
        targets(text),
        [
            "https://a.test/Foo_(bar)",
            "/agents/7",
            "/agents/%ED%95%9C%EA%B5%AD",
            "/y"
        ]
    );
}

#[test]
fn code_and_lookalikes_stay_text() {
    assert_eq!(
        targets(
            "`ACM-7` UTF-8 XACM-7 ACM-7b src/agents/mod ../issues/x 경로/issues/x /XYZ/issues/x\n\n    ACM-8"
        ),
        [""; 0]
    );
}

#[test]
fn html_stays_text() {
    assert_eq!(render("a <b>c</b>"), "<p>a &lt;b&gt;c&lt;/b&gt;</p>\n");
    assert_eq!(
        render("<script>x()</script>"),
        "<p>&lt;script&gt;x()&lt;/script&gt;</p>\n"
    );
}

#[test]
fn links_cannot_run_script_and_images_are_not_fetched() {
    assert!(!render("[x](javascript:alert(1))").contains("href"));
    let image = render("![chart](https://example.com/c.png)");
    assert!(
        image.contains(r#"<a href="https://example.com/c.png""#) && !image.contains("<img"),
        "{image}"
    );
}

#[test]
fn only_an_uploaded_image_is_shown() {
    let path = "/api/assets/00000000-0000-4000-8000-000000000001/content";
    assert_eq!(
        render(&format!("![a]({path})")),
        format!("<p><img src=\"{path}\" alt=\"a\"></p>\n")
    );
    assert!(
        !render(&format!(
            "![a]({path}/../../../issues/ACM-1?breakGlass=true)"
        ))
        .contains("<img")
    );
}

#[test]
fn deep_nesting_is_flattened_and_keeps_its_text() {
    let rendered = render(&format!("{} core", ">".repeat(50_000)));
    assert_eq!(rendered.matches("<blockquote>").count(), MAX_NESTING);
    assert!(rendered.contains("core"));
}

#[test]
fn a_link_ends_before_the_punctuation_of_any_script() {
    for (text, target) in [
        ("请看https://a.test/x。然后", "https://a.test/x"),
        ("（https://a.test/x）を", "https://a.test/x"),
        ("「https://a.test/x」、次", "https://a.test/x"),
        ("https://a.test/x，谢谢", "https://a.test/x"),
        ("«https://a.test/x»", "https://a.test/x"),
        ("‘https://a.test/x’", "https://a.test/x"),
        ("https://a.test/x، ثم", "https://a.test/x"),
        ("https://a.test/x। फिर", "https://a.test/x"),
        (
            "https://a.test/々・1–2",
            "https://a.test/%E3%80%85%E3%83%BB1%E2%80%932",
        ),
        ("见：/agents/scout。然后", "/agents/scout"),
        ("/issues/ACM-7을 보세요", "/issues/ACM-7"),
        (
            "/approvals/00000000-0000-4000-8000-000000000001を見て",
            "/approvals/00000000-0000-4000-8000-000000000001",
        ),
    ] {
        assert_eq!(targets(text), [target], "{text}");
    }
}

#[test]
fn a_table_keeps_its_alignment() {
    let html = render("| a | b | c |\n|---|:-:|--:|\n| 1 | 2 | 3 |");
    assert!(html.contains(r#"<th>a</th><th align="center">b</th><th align="right">c</th>"#));
    assert!(html.contains(r#"<td>1</td><td align="center">2</td><td align="right">3</td>"#));
}

#[test]
fn front_matter_is_shown_as_written() {
    assert_eq!(
        render("---\ntitle: <Plan>\ntags: [a]\n---\n# Goal"),
        "<pre><code>title: &lt;Plan&gt;\ntags: [a]\n</code></pre>\n<h1>Goal</h1>\n"
    );
    assert!(render("---\n\ntags:\n- a\n  b\n---\nhi").starts_with("<pre>"));
}

#[test]
fn other_dashes_stay_rules_and_headings() {
    assert_eq!(render("---\nGoal\n---"), "<hr>\n<h2>Goal</h2>\n");
    assert_eq!(render("---\nnote: open"), "<hr>\n<p>note: open</p>\n");
    assert!(render("---\nNote: read\n\n**Body**\n\n---\nend").contains("<strong>Body</strong>"));
    assert!(render("Hi\n\n---\nnote: x\n---").contains("<h2>note: x</h2>"));
}

fn padded_table(margin: &str, line_end: &str) -> String {
    let mut lines = vec!["|a".repeat(500), "|-".repeat(500)];
    lines.extend(vec!["|x".to_owned(); 500]);
    lines
        .iter()
        .map(|line| format!("{margin}{line}{line_end}"))
        .collect()
}

#[test]
fn a_table_of_padding_is_never_built() {
    for (margin, line_end) in [("", "\n"), ("> ", "\n"), ("", "\r\n"), ("", "\r")] {
        let table = padded_table(margin, line_end);
        assert!(parsing::parser(&table).unwrap().count() < table.len());
        assert!(plain(&table).len() <= table.len());
        assert_eq!(render(&table).matches("|x").count(), 500);
    }
}

#[test]
fn blocks_too_deep_for_their_length_are_not_parsed() {
    for (opening, line) in [("- ", "\n"), (">", "\na")] {
        let text = opening.repeat(2000) + "core" + &line.repeat(2000);
        assert!(render(&text).starts_with("<pre><code>"));
        assert_eq!(plain(&text), text);
    }
}

#[test]
fn text_that_is_slow_to_sanitise_is_plain_text() {
    for piece in ["&a", "©"] {
        assert!(render(&piece.repeat(5000)).starts_with("<p>"));
        assert!(render(&piece.repeat(5001)).starts_with("<pre><code>"));
    }
}

#[test]
fn html_that_would_outgrow_its_source_is_plain_text() {
    let definition = format!("[a]: /{}\n\n", "x".repeat(1000));
    let nested_quotes = format!("{}a\n\n", ">".repeat(MAX_NESTING));
    for markup in [definition + &"[a] ".repeat(500), nested_quotes.repeat(100)] {
        let text = format!("<b>\n\n{markup}");
        let html = render(&text);
        assert!(html.starts_with("<pre><code>&lt;b&gt;\n"), "{markup:.20}");
        assert!(html.len() <= size_limit(&text));
    }
}

#[test]
fn long_ordinary_texts_are_formatted() {
    let table = format!("| a | b |\n|--:|:-:|\n{}", "| 1 | 2 |\n".repeat(2000));
    assert_eq!(render(&table).matches("<tr>").count(), 2001);
    assert_eq!(targets(&"- ACM-12\n".repeat(2000)).len(), 2000);
}

#[test]
fn code_is_left_out_of_the_text_that_mentions() {
    let text = "a `one` [b](agent://1)\n\n```\ntwo\n```\n\n    three\n\n> ~~~\n> four\n\nc ` d";
    let kept = outside_code(text);
    assert_eq!(
        Vec::from_iter(kept.split_whitespace()),
        ["a", "[b](agent://1)", ">", "c", "`", "d"]
    );
}
