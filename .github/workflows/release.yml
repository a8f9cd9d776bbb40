# Started by hand. It releases the chosen commit under the version in common/base/version.h.
name: Release

on: workflow_dispatch

permissions:
  contents: read

concurrency: release

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    container:
      image: debian:12
      # The checks run in a chroot and in a network namespace.
      options: --cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt apparmor=unconfined --init
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: scripts/install-packages build test dist
      - run: make -j "$(nproc)" check-dist
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: dist-${{ matrix.runner }}
          path: dist/*.tar.gz*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # to push the tags and make the release
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - name: Tag a commit that carries the programs, and publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          tag=$(scripts/release/dist-tag origin)
          gh release create "$tag" --verify-tag --generate-notes dist/*.tar.gz*
