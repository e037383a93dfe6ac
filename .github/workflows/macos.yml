# What cannot be tried on Linux: the portable tests on a real Mac, and the release archives of both systems.
name: macOS and archives
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo test --locked --lib
      # The others need /proc, bubblewrap or GNU's programs.
      - run: >-
          cargo test --locked --test it --
          file_chat:: layout:: markdown:: ollama:: responses:: translations:: wire::
  archive:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, ubuntu-22.04]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y cmake clang libclang-dev
      - run: scripts/release
      - run: target/release/xchat cmd --offline --print find files larger than 100 MB
      - uses: actions/upload-artifact@v4
        with:
          name: xchat-${{ matrix.system }}
          path: target/xchat-*.tar.gz
