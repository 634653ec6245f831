//! Runs each example as a user would, with `cargo run`, and checks what it prints or draws.

use std::process::Command;

use fgt_tests::{Job, Missing, Result, Runner, Trial, root, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("examples::hello", hello),
        trial("examples::mesh", mesh),
        trial("examples::hot_reload", hot_reload),
        trial("examples::formula", formula),
        trial("examples::triangle_vulkan", || {
            triangle(&draw("triangle-vulkan", &Runner::VULKAN)?, [255, 102, 51, 255])
        }),
        trial("examples::triangle_opengl", || {
            triangle(&draw("triangle-opengl", &Runner::OPENGL)?, [51, 153, 255, 255])
        }),
        trial("examples::portable", portable),
        trial("examples::bindless", bindless),
        trial("examples::ray_traced", ray_traced),
        trial("examples::particles", particles),
        trial("examples::fitting_shape", || fitting("shape")),
        trial("examples::fitting_network", || fitting("network")),
    ]
}

/// Gives what the example printed. After its package, `name` may choose a binary.
fn run(name: &str, arguments: &[&std::ffi::OsStr]) -> Result<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args(["run", "--quiet", "--locked", "--package"]);
    cargo.args(name.split(' ')).arg("--");
    let output = cargo.args(arguments).output()?;
    if !output.status.success() {
        return Err(Missing::feature_or(String::from_utf8(output.stderr)?));
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Rows of RGBA pixels, from the top.
struct Picture(Vec<Vec<[u8; 4]>>);

impl Picture {
    /// The pixel at these fractions of the width and height.
    fn at(&self, x: f32, y: f32) -> [u8; 4] {
        let row = &self.0[(y * self.0.len() as f32) as usize];
        row[(x * row.len() as f32) as usize]
    }
}

/// Runs an example that needs the driver of `runner`, and reads the PNG that it writes.
fn draw(name: &str, runner: &Runner) -> Result<Picture> {
    draw_and_print(name, runner).map(|both| both.0)
}

fn draw_and_print(name: &str, runner: &Runner) -> Result<(Picture, String)> {
    runner.run(&[], &Job::default())?;
    let file = tempfile::NamedTempFile::new()?;
    let printed = run(name, &[file.path().as_os_str()])?;
    let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(file)?)).read_info()?;
    let mut bytes = vec![0; reader.output_buffer_size().ok_or("the picture is too large")?];
    let width = reader.next_frame(&mut bytes)?.width as usize;
    Ok((Picture(bytes.as_chunks().0.chunks(width).map(<[_]>::to_vec).collect()), printed))
}

fn portable() -> Result {
    let picture = draw("portable", &Runner::OPENGL)?;
    // The second ring has a radius of 0.4, and between the rings it is black.
    assert_eq!(
        [picture.at(0.7, 0.25), picture.at(0.65, 0.25)],
        [[153, 163, 102, 255], [0, 0, 0, 255]]
    );
    let (desktop, es) = picture.0.split_at(picture.0.len() / 2);
    assert!(desktop == es, "OpenGL ES draws another picture");
    Ok(())
}

fn hello() -> Result {
    let printed = run("hello", &[])?;
    assert_eq!(printed.matches("bytes of SPIR-V 1.").count(), 3, "{printed}");
    Ok(())
}

fn formula() -> Result {
    Runner::VULKAN.run(&[], &Job::default())?;
    let printed = run("formula", &["max(x, 2) * -(1 - x)".as_ref()])?;
    assert_eq!(printed, "f(0) = -2\nf(1) = -0\nf(2) = 2\nf(3) = 6\nf(4) = 12\n");
    Ok(())
}

fn mesh() -> Result {
    let picture = draw("mesh", &Runner::VULKAN)?;
    assert_eq!(
        [picture.at(0.02, 0.02), picture.at(0.5, 0.48)],
        [[0; 4]; 2],
        "the background and the hole"
    );
    let torus: Vec<_> = picture.0.iter().flatten().filter(|pixel| pixel[3] == 255).collect();
    let share = |test: fn(&[u8; 4]) -> bool| {
        torus.iter().filter(|pixel| test(pixel)).count() * 100 / torus.len()
    };
    let orange = share(|&[red, _, blue, _]| red / 2 > blue);
    assert!((40..60).contains(&orange), "{orange}% has the texture's orange");
    assert!(
        share(|pixel| pixel[0] > 200) > 10 && share(|pixel| pixel[0] < 50) > 5,
        "it has a lit and a dark side"
    );
    Ok(())
}

fn hot_reload() -> Result {
    let picture = draw("hot-reload", &Runner::VULKAN)?;
    let frames = [0.125, 0.375, 0.625, 0.875].map(|y| picture.at(0.999, y));
    assert_eq!(
        frames,
        [[255, 255, 0, 255], [0, 255, 255, 255], [0, 255, 255, 255], [0, 255, 0, 255]]
    );
    Ok(())
}

fn triangle(picture: &Picture, tint: [u8; 4]) -> Result {
    for (x, y) in [(0.5, 0.15), (0.15, 0.88), (0.85, 0.88)] {
        assert_eq!(picture.at(x, y), tint);
    }
    for (x, y) in [(0.5, 0.05), (0.2, 0.2), (0.8, 0.2), (0.5, 0.95)] {
        assert_eq!(picture.at(x, y), [0; 4]);
    }
    Ok(())
}

fn bindless() -> Result {
    let picture = draw("bindless", &Runner::VULKAN)?;
    for (column, row) in (0..16).map(|tile| (tile % 4, tile / 4)) {
        let [red, green, blue, _] =
            picture.at((column as f32 + 0.5) / 4.0, (row as f32 + 0.5) / 4.0);
        assert_eq!([red, green], [60 + column * 60, 60 + row * 60]);
        assert!([70, 220].contains(&blue), "{blue}");
    }
    Ok(())
}

fn ray_traced() -> Result {
    let picture = draw("ray-traced", &Runner::VULKAN)?;
    // The sky, the sky in the mirror, the red sphere, and the green one.
    for (x, y, channel) in [(0.5, 0.02, 2), (0.5, 0.35, 2), (0.17, 0.5, 0), (0.77, 0.57, 1)] {
        let pixel = picture.at(x, y);
        let mut others = (0..3).filter(|&other| other != channel);
        assert!(others.all(|other| pixel[channel].saturating_sub(pixel[other]) > 20), "{pixel:?}");
    }
    let brightness = |x, y| picture.at(x, y)[0];
    let (light_square, dark_square) = (brightness(0.4, 0.98), brightness(0.6, 0.98));
    assert!(light_square > 180 && dark_square < 140, "{light_square} {dark_square}");
    assert!(brightness(0.87, 0.76) < 100, "the green sphere casts a shadow");
    Ok(())
}

fn particles() -> Result {
    let picture = draw("particles", &Runner::VULKAN)?;
    let light = |x: f32, y: f32, channel: usize| -> u32 {
        let near =
            (0..64).map(|at| picture.at(x + (at % 8) as f32 / 400.0, y + (at / 8) as f32 / 400.0));
        near.map(|pixel| u32::from(pixel[channel])).sum()
    };
    assert_eq!(picture.at(0.5, 0.5), [0, 0, 0, 255], "the disc has a hole");
    assert!(light(0.55, 0.48, 0) > light(0.55, 0.48, 2), "it is warm inside");
    // The disc starts round, and the companion pulls it to one side.
    assert!(light(0.82, 0.35, 2) > light(0.82, 0.35, 0));
    assert_eq!(light(0.17, 0.63, 2), 0);
    Ok(())
}

/// The picture has three panels: the target, the start and the result.
fn fitting(binary: &str) -> Result {
    let (picture, printed) = draw_and_print(&format!("fitting --bin {binary}"), &Runner::VULKAN)?;
    let losses: Vec<f32> =
        printed.lines().filter_map(|line| line.split_once("loss ")?.1.parse().ok()).collect();
    assert!(losses.len() == 6 && losses[5] < losses[0] / 20.0, "{printed}");
    let distance = |panel: usize| -> u32 {
        let pairs = picture.0.iter().flat_map(|row| row.iter().zip(&row[panel * 128..][..128]));
        pairs.flat_map(|(a, b)| a.iter().zip(b)).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
    };
    assert!(distance(2) < distance(1) / 5, "{} and then {}", distance(1), distance(2));
    Ok(())
}
