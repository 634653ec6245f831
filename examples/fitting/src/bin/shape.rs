//! Fits three blended spheres to a picture: `cargo run -p fitting --bin shape [PNG]`.

fn main() -> headless::Result {
    fitting::train("shape", 200)
}
