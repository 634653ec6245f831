//! Trains a small network to draw a picture: `cargo run -p fitting --bin network [PNG]`.

fn main() -> headless::Result {
    fitting::train("network", 600)
}
