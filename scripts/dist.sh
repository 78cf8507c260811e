#!/bin/sh
# Builds a release archive and a Python wheel for each OS/ARCH named, and their checksums, in dist/.
set -eu
cd "$(dirname "$0")/.."
export CGO_ENABLED=0
version=$(git describe --tags --always --dirty 2>/dev/null || echo devel)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p dist
dist=$PWD/dist

# copy_licenses FOLDER takes the licence texts of Go and of every module in the binary.
copy_licenses() {
    {
        echo "go $(go env GOROOT)"
        go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/exp | sort -u
    } | while read -r module source; do
        mkdir -p "$1/$module"
        for file in "$source"/*LICENSE* "$source"/THIRD_PARTY_LICENSES/* "$source"/COPYING "$source"/PATENTS "$source"/licenses/ftl.txt; do
            [ ! -f "$file" ] || install -m 644 "$file" "$1/$module/"
        done
    done
    install -m 644 "$(go list -m -f '{{.Dir}}' golang.org/x/image)/font/gofont/ttfs/README" "$1/golang.org/x/image/LICENSE-fonts"
}

archives=
for platform in "$@"; do
    export GOOS="${platform%/*}" GOARCH="${platform#*/}"
    name=exp-$version-$GOOS-$GOARCH
    go build -trimpath -buildvcs=auto -ldflags='-s -w' -o "$stage/$name/" ./cmd/exp
    cp -R README.md CHANGELOG.md LICENSE NOTICE docs "$stage/$name/"
    copy_licenses "$stage/$name/licenses"
    if [ "$GOOS" = windows ]; then
        archive=$name.zip
        (cd "$stage" && zip -qr "$archive" "$name")
    else
        archive=$name.tar.gz
        tar -C "$stage" -czf "$stage/$archive" "$name"
    fi
    mv "$stage/$archive" "$dist/"
    wheel=$(python3 python/packaging/clexp_build.py "$platform" "$stage/$name/exp$(go env GOEXE)" "$stage/$name/licenses" "$stage")
    mv "$stage/$wheel" "$dist/"
    archives="$archives $archive $wheel"
    printf 'dist/%s\n' "$archive" "$wheel"
done
cd "$dist"
sha256sum $archives >SHA256SUMS
