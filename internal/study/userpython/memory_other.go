//go:build !linux && !windows

package userpython

import "os"

func unnamedFile() (*os.File, error) {
	file, err := os.CreateTemp("", "clexp-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
