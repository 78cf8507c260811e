package machine

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/kernels"
)

// Build identifies the running binary.
var Build = sync.OnceValues(func() (store.Build, error) {
	build := store.Build{Version: "(devel)", Go: runtime.Version(), Kernels: KernelHashes()}
	if info, ok := debug.ReadBuildInfo(); ok {
		build.Version = info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				build.Commit = setting.Value
			}
		}
	}
	executable, err := os.Executable()
	if err == nil {
		build.SHA256, err = store.HashFile(executable)
	}
	return build, Failure(err)
})

// KernelHashes has the SHA-256 of each built-in kernel source, by its path.
var KernelHashes = sync.OnceValue(func() map[string]string {
	hashes := map[string]string{}
	paths, _ := fs.Glob(kernels.Files(), "*/*") // embedded files always read
	for _, path := range paths {
		source, _ := fs.ReadFile(kernels.Files(), path)
		hashes[path] = fmt.Sprintf("%x", sha256.Sum256(source))
	}
	return hashes
})
