#!/bin/sh
# Installs what is missing for each purpose named: device, tests, slurm, dist, wheel, linters, peers.
set -eu
cd "$(dirname "$0")/.."
. scripts/packages.sh

for purpose in "$@"; do
    case $purpose in
    device)
        if ! bin/exp devices >/dev/null 2>&1; then
            echo "There is no OpenCL device, so PoCL is installed to run kernels on the CPU." >&2
            install_packages pocl-opencl-icd ocl-icd-libopencl1
            bin/exp devices >&2
        fi
        ;;
    tests)
        install_packages oclgrind chromium poppler-utils texlive-latex-recommended gcc libc6-dev librandom123-dev \
            python3-numpy python3-scipy python3-skimage python3-opencv python3-dtcwt python3-tifffile python3-pil \
            python3-h5py python3-zarr python3-nbformat python3-nbclient python3-ipykernel python3-pandas python3-cloudpickle
        ;;
    slurm)
        install_services munge slurmctld slurmd
        install_packages slurm-client
        ;;
    dist)
        command -v zip >/dev/null && command -v unzip >/dev/null || install_packages zip unzip
        command -v python3 >/dev/null || install_packages python3
        ;;
    wheel)
        install_packages python3-venv python3-pip python3-numpy python3-scipy python3-pandas python3-cloudpickle \
            python3-nbformat python3-nbclient python3-ipykernel
        ;;
    linters)
        install_packages mypy python3-numpy
        if ! command -v ruff >/dev/null; then
            echo "Installing ruff into .tools." >&2
            if command -v micromamba >/dev/null; then
                micromamba create -q -y -p "$PWD/.tools/ruff" -c conda-forge ruff
                mkdir -p .tools/bin
                ln -sf ../ruff/bin/ruff .tools/bin/ruff
            else
                install_packages python3-venv
                /usr/bin/python3 -m venv .tools
                .tools/bin/pip install -q ruff
            fi
        fi
        if [ ! -x .tools/js/node_modules/.bin/biome ] || [ ! -x .tools/js/node_modules/.bin/tsc ]; then
            echo "Installing Biome and TypeScript into .tools." >&2
            command -v npm >/dev/null || install_packages npm
            mkdir -p .tools/js
            npm install --silent --no-audit --no-fund --no-save --prefix .tools/js @biomejs/biome@2.6.12 typescript@5.9.3
        fi
        if ! command -v actionlint >/dev/null; then
            echo "Installing actionlint into .tools." >&2
            if command -v micromamba >/dev/null; then
                micromamba create -q -y -p "$PWD/.tools/actionlint" -c conda-forge actionlint
                mkdir -p .tools/bin
                ln -sf ../actionlint/bin/actionlint .tools/bin/actionlint
            else
                GOBIN="$PWD/.tools/bin" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
            fi
        fi
        ;;
    peers)
        install_packages python3-dtcwt python3-h5py python3-zarr python3-tifffile time
        if [ ! -x .tools/peers/bin/python ]; then
            command -v micromamba >/dev/null || { echo "The peers need micromamba on the PATH, or a PYTHON that has them." >&2; exit 2; }
            echo "Installing the benchmarks' peers into .tools." >&2
            micromamba create -y -p "$PWD/.tools/peers" -c conda-forge py-opencv=5 mkl_fft mkl-service scipy scikit-image >&2
        fi
        ;;
    *)
        echo "usage: $0 [device] [tests] [slurm] [dist] [wheel] [linters] [peers]" >&2
        exit 2
        ;;
    esac
done
