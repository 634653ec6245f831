use super::{SAMPLE, parse};
use crate::base::stage::Stage;
use crate::sema::ast::ItemKind;

/// Each line is a text and then, after ` ==> `, what `actual` must make of it.
fn check(table: &str, actual: impl Fn(&str) -> String) {
    let mut wrong = String::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (text, expected) = line.split_once(" ==> ").unwrap_or((line, line));
        let actual = actual(&text.replace('¶', "\n"));
        if actual != expected {
            wrong += &format!("{text}\n    expected {expected}\n    but got  {actual}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

fn between(before: &str, text: &str, after: &str) -> String {
    let printed = parse(format!("{before}{text}{after}")).printed();
    printed[before.len()..printed.len() - after.len()].to_owned()
}

#[test]
fn expressions() {
    let table = r#"
        a || b && c == d | e ^ f & g << h + i * j ==> (a || (b && (c == (d | (e ^ (f & (g << (h + (i * j)))))))))
        a * b + c >> d & e ^ f | g < h && i || j ==> (((((((((a * b) + c) >> d) & e) ^ f) | g) < h) && i) || j)
        a - b - c / d % e ==> ((a - b) - ((c / d) % e))
        -a.b[0] * !-c ==> ((-a.b[0]) * (!(-c)))
        a<-b ==> (a < (-b))
        (a < b) == (c >= d) ==> ((a < b) == (c >= d))
        a<b && c>(d) ==> ((a < b) && (c > d))
        Ptr < Ptr < T >> (a) . x ==> Ptr<Ptr<T>>(a).x
        Ptr<[T; 8 >> 1], readonly, scalar,>(a) > b ==> (Ptr<[T; (8 >> 1)], readonly, scalar>(a) > b)
        1.0.x + 1.y + 1. ==> ((1.0.x + 1.y) + 1.0)
        [0xFF_u8, 0x1f32, 0o17, 0b11i64, 1_000u, 017,] ==> [255U8, 7986, 15, 3I64, 1000U32, 17]
        [1f, 1f16, 1e3, 2.5E-1f64, 1_0.0_1f32, 1e+2] ==> [1.0F32, 1.0F16, 1000.0, 0.25F64, 10.01F32, 100.0]
        18446744073709551615
        f(a, import: b, c,).len().inout ==> f(a, import: b, c).len().inout
        [a; 2][0]
        if a { 1 } else if b { 2 } else { 3 } - 1 ==> ((a ? 1 : b ? 2 : 3) - 1)
        if if a { b } else { c } { 1 } else { 2 } ==> ((a ? b : c) ? 1 : 2)
        f("a\"\u{e9}\x41\¶   b", r"\n") ==> f("a\"éAb", "\\n")
        größe + 变量 + r#let + r ==> (((größe + 变量) + let) + r)
    "#;
    check(table, |text| between("fn f() {x = ", text, "}"));
}

#[test]
fn statements_need_no_separators() {
    let table = "
        let a: f32 b = 1 f() c.d[0] >>= 2 ==> let a: f32; b = 1; f(); c.d[0] >>= 2
        let p: Ptr<T>= q ==> let p: Ptr<T> = q
        a = 1 Ptr<T>(a)[0] = 2 ==> a = 1; Ptr<T>(a)[0] = 2
        ;; a = 1;; ==> a = 1
        if a {return} return -1 ==> if a {return}; return (-1)
        return; f() ==> return; f()
        return let a = 1 ==> return; let a = 1
        for i in 1..2 {} for _ in 0..=n step(2) {} ==> for i in 1..2 {}; for _ in 0..=n step(2) {}
        loop max_iterations(2) {break} while a {continue} ==> while max_iterations(2) {break}; while a {continue}
        match k {0 => {} -1 | A => {discard}, _ => {}} ==> match k {0 => {} (-1)|A => {discard}  => {}}
        if a {} else if b {} else {} {} ==> if a {} else if b {} else {}; {}
        const K = 1 import = 1 main_vs = 2 readonly(1) ==> 0 K = 1; import = 1; main_vs = 2; readonly(1)
    ";
    check(table, |text| between("fn f() {", text, "}"));
}

#[test]
fn declarations_end_where_they_should() {
    let table = "
        main_fs { out c location(0) c = f(1) } ==> fragment <2 c location(0)> {c = f(1)}
        main_fs { out c location(0) f(1) g() let a: T } ==> fragment <2 c location(0)> {f(1); g(); let a: T}
        main_fs { out c location(0) index(1) : T } ==> fragment <2 c location(0) index(1): T> {}
        main_vs { in uv in n flat : T in m a = uv } ==> vertex <1 uv> <1 n flat(): T> <1 m> {a = uv}
        in a location(0) : T main_vs {} out b location(1) main_fs {} ==> 1 a location(0): T; 2 b location(1); vertex {}; fragment {}
        buffer binding[N] binding(2) readonly : [T] ==> 4 binding[N] binding(2) readonly(): [T]
        uniform t[] : T private s : T = 1 const A : T = 2 ==> 3 t[]: T; 7 s: T = 1; 0 A: T = 2
        task_payload t : T ray_payload_in r : T ==> 14 t: T; 9 r: T
        fn main_vs(inout inout: T, inout: T,) {} struct S {} ==> fn main_vs(&inout: T, inout: T) {}; struct S {}
        mesh_shader \"m\" output(triangles) cw {} ==> mesh m output(triangles) cw() {}
    ";
    check(table, |text| parse(text).printed());
    for stage in Stage::ALL {
        let name = stage.name();
        assert_eq!(parse(format!("{name}_shader {{}}")).printed(), format!("{name} {{}}"));
    }
}

#[test]
fn ways_of_saving_give_one_tree() {
    let clean = parse(SAMPLE).printed();
    let mut odd = b"\xEF\xBB\xBF// caf\xE9\r\n/* \xFF */".to_vec();
    odd.extend(SAMPLE.replace('\n', "\r\n").replace("    ", "\t").bytes());
    assert_eq!(parse(odd).printed(), clean);
    assert_eq!(parse(SAMPLE.replace('\n', "\r")).printed(), clean);
    let one_line = SAMPLE.replace("/// A light.", "").replace("// done", "").replace('\n', " ");
    assert_eq!(parse(one_line).printed(), clean);
}

#[test]
fn doc_comments_reach_what_they_precede() {
    let parsed = parse(
        "//! no\r\n/// a\r\n//// no\r\n/** b*/ struct S { /// c\n x: T, y: T /// no\n} /**/ fn f() {}",
    );
    let items = &parsed.program().files[0].items;
    let ItemKind::Struct(fields) = &items[0].kind else { panic!("not a struct") };
    let docs = [items[0].doc, fields[0].doc, fields[1].doc, items[1].doc];
    assert_eq!(
        docs.map(|doc| doc.map(|doc| parsed.names.text(doc))),
        [Some(" a\n b"), Some(" c"), None, None]
    );
}

#[test]
fn spans_cover_their_text() {
    let parsed = parse("const A = -(a + b).x * f(1)");
    let texts: Vec<_> =
        parsed.program().exprs.iter().map(|expr| parsed.sources().text(expr.span)).collect();
    assert_eq!(
        texts,
        ["a", "b", "(a + b)", "(a + b).x", "-(a + b).x", "1", "f(1)", "-(a + b).x * f(1)"]
    );
}

/// The text with the suggestion of its only error applied.
fn fixed(text: &str) -> String {
    let parsed = parse(text);
    let [error] = parsed.errors.as_slice() else { return format!("{:?}", parsed.messages()) };
    let Some(edit) = &error.suggestion else { return error.message.clone() };
    let (before, after) =
        (&text[..edit.span.start as usize - 1], &text[edit.span.end as usize - 1..]);
    format!("{before}{}{after}", edit.replacement)
}

#[test]
fn one_mistake_in_a_function_gives_one_error() {
    let table = "
        x = .5 ==> x = 0.5
        x = f(1.f, 2) ==> x = f(1.0, 2)
        x = 1.0lf ==> x = 1.0f64
        a.b[i]++ ==> a.b[i] += 1
        --a[i] ==> a[i] -= 1
        x = y ¶--i ==> x = y ¶i -= 1
        x = i++ + 1 ==> .fgt has no `++`
        x = -a.b > f(0) ? c * 2 : -d ==> x = if -a.b > f(0) { c * 2 } else { -d }
        x = f(a ? b : c, d) ==> x = f(if a { b } else { c }, d)
        let mut x = 1 ==> let x = 1
        var x = 1 ==> let x = 1
        float x = 1.0; ==> let x: f32 = 1.0;
        const int N = 1; ==> const N: i32 = 1;
        x = 2 * a.b as f32 ==> x = 2 * f32(a.b)
        x = g(i as f32) ==> x = g(f32(i))
        if a < b + 1 <= c {} ==> if a < b + 1 && b + 1 <= c {}
        if a = b {} ==> if a == b {}
        a * (b + c) ==> return a * (b + c)
        a == b; ==> a = b;
        x = ~y ==> x = !y
        x = a − b ==> x = a - b
        f(a b) ==> f(a, b)
        let buffer = 1 ==> let buffer_ = 1
        shared[0] = 1 ==> shared_[0] = 1
        x = out + 1 ==> x = out_ + 1
        x = 1 + ¶let y = 2 ==> expected an expression, found `let`
        x = a + * b ==> expected an expression, found `*`
        x = a.¶let y = 2 ==> expected the name of a field, found `let`
        f(a,, b) ==> expected an expression, found `,`
        x = if a { 1 } ==> expected `else`, found `}`
        if a return ==> expected `{`, found `return`
        if (a)¶ x = 1; ==> expected `{`, found `x`
        for (int i = 0; i < n; i++) { f() } ==> a `for` loop runs over a range
        switch (k) { case 0: f(); break; default: g(); } ==> .fgt has no `case`
        do { f() } while (a); ==> .fgt has no `do`
        x = Light {¶ a: 1,¶ b: 2¶} ==> a struct is built with parentheses
        fn g() {} ==> `fn` cannot stand inside a block
        shared t : T ==> `shared` cannot stand in a function or a nested block
        a.b; ==> expected an assignment or a call, found a value
        x = 1e ==> this exponent has no digits
        x = 0b12 ==> this is not a number in base 2
        x = 18446744073709551616 ==> this integer is too large
        f(a ==> this `(` is never closed
        f(a)) ==> this `)` closes nothing
    ";
    check(table, |text| {
        let fixed = fixed(&format!("fn f() {{ {text} }}")).replace('\n', "¶");
        fixed.strip_prefix("fn f() { ").map_or(&*fixed, |rest| &rest[..rest.len() - 2]).to_owned()
    });
}

#[test]
fn one_mistake_in_a_file_gives_one_error() {
    let table = r#"
        #define N 4¶fn f() {} ==> const N = 4¶fn f() {}
        #version 450 ==> .fgt has no preprocessor
        layout(location = 0) in vec3 p; ==> .fgt has no `layout`
        uniform vec4 tint; ==> uniform tint: vec4;
        in vec3 p; ==> in p: vec3;
        main_fs { out vec4 c; } ==> main_fs { out c: vec4; }
        void main() { f(); } ==> a function starts with `fn`
        fn f(vec3 a) {} ==> fn f(a: vec3) {}
        fn f(): f32 {} ==> fn f() -> f32 {}
        fn f(out a: T) {} ==> a parameter cannot be `out`
        struct S { a: T; b: T } ==> struct S { a: T, b: T }
        struct S { buffer: T } ==> struct S { buffer_: T }
        fragment_shadr { in a : T } ==> fragment_shader { in a : T }
        let a = 1 ==> const a = 1
        uniform t binding(0)¶main_fs {} ==> expected `:` and a type, found `main_fs`
        uniform t : T = 1 ==> `uniform` declarations cannot have a value
        const N ==> expected `=` and a value, found the end of the text
        import noise ==> expected a path in quotes, found `noise`
        main_fs { main_vs { in a : T } } ==> `main_vs` cannot stand inside a block
        main_fs { if a { in b : T } } ==> `in` cannot stand in a function or a nested block
        /* /* */ ==> this comment is never closed
    "#;
    check(table, |text| fixed(text).replace('\n', "¶"));
}

#[test]
fn every_mistake_is_reported_at_once() {
    let parsed = parse(
        "struct S { a T }
         fn f() {
             x = 1 +* 2
             i++
             if a { let = 3 }
             y = a < b < c
             z = 1q
         }
         uniform u binding(0)
         main_fs { f(a b) }",
    );
    let line = |span| parsed.sources().file(span).unwrap().line_number(span.start);
    let mut lines: Vec<_> = parsed.errors.iter().map(|error| line(error.primary.span)).collect();
    lines.sort();
    assert_eq!(lines, [1, 3, 4, 5, 6, 7, 9, 10], "{:?}", parsed.messages());
}
