package array

import (
	"bytes"
	"encoding/binary"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"pgregory.net/rapid"
)

// Package datasets tests reading against files that NumPy writes.

func readNPY(file []byte) (*Array, error) {
	r := bytes.NewReader(file)
	encoding, err := ReadNPYHeader(r, r.Size())
	if err != nil {
		return nil, err
	}
	return encoding.Read(r)
}

func fileOf(a *Array) []byte { return slices.Concat(a.NPYHeader(), a.Data) }

func fileWithHeader(text string, payload int) []byte {
	start := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(text)+1))
	return slices.Concat(start, []byte(text+"\n"), make([]byte, payload))
}

func TestRoundTrip(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	path := filepath.Join(t.TempDir(), "a.npy")
	rapid.Check(t, func(t *rapid.T) {
		layout := Layout{
			DType(rapid.IntRange(int(Bool), int(Complex128)).Draw(t, "dtype")),
			rapid.SliceOfN(rapid.IntRange(0, 5), 0, 4).Draw(t, "shape"),
		}
		element := rapid.Byte()
		if layout.DType == Bool {
			element = rapid.ByteMax(1)
		}
		saved := &Array{layout, rapid.SliceOfN(element, layout.Bytes(), layout.Bytes()).Draw(t, "data")}
		if err := saved.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(path)
		if err != nil || !loaded.Equal(layout) || !bytes.Equal(loaded.Data, saved.Data) {
			t.Fatalf("saved %v, loaded %v, %v", saved, loaded, err)
		}
		file := fileOf(saved)
		if start := len(file) - len(saved.Data); start%64 != 0 {
			t.Fatalf("the elements start at %d", start)
		}
		if _, err := readNPY(file[:rapid.IntRange(0, len(file)-1).Draw(t, "cut")]); err == nil {
			t.Fatal("a cut file was read")
		}
	})
}

func TestNpyioReadsOurFiles(t *testing.T) {
	want := []float32{1, -2, 3.5, 4, 5, 6}
	reader, err := npy.NewReader(bytes.NewReader(fileOf(Of(want, 2, 3))))
	if err != nil {
		t.Fatal(err)
	}
	var got []float32
	if err := reader.Read(&got); err != nil || !slices.Equal(got, want) || !slices.Equal(reader.Header.Descr.Shape, []int{2, 3}) {
		t.Errorf("read %v of shape %v: %v", got, reader.Header.Descr.Shape, err)
	}
}

func TestEverySpellingOfAHeader(t *testing.T) {
	for _, header := range []string{
		"{'descr': '<i2', 'fortran_order': False, 'shape': (3, 4)}",
		"{'shape': (3, 4), 'fortran_order': False, 'descr': '<i2', }",
		`{"descr":"=i2","fortran_order":False,"shape":(3,4,),}`,
		"{u'descr': u'int16', u'fortran_order': False, u'shape': (3L, 4L), }",
		" {\n\t'descr' : 'h' ,\r\n 'fortran_order' : True , 'shape' : ( 3 , 0x4 ) } # a comment",
	} {
		a, err := readNPY(fileWithHeader(header, 24))
		if err != nil || !a.Equal(Layout{Int16, []int{3, 4}}) {
			t.Errorf("%s: read %v, %v", header, a, err)
		}
	}
}

func TestHeaderOfAFileOverTheLimit(t *testing.T) {
	header := fileWithHeader("{'descr': '<f4', 'fortran_order': False, 'shape': (100000, 100000)}", 0)
	encoding, err := ReadNPYHeader(bytes.NewReader(header), 1<<40)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := encoding.Read(strings.NewReader("")); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("reading it whole gave %v", err)
	}
}

func TestFalseHeadersAreRefusedWithoutAllocation(t *testing.T) {
	withShape := func(shape string) []byte {
		return fileWithHeader("{'descr': '<f4', 'fortran_order': False, 'shape': ("+shape+"), }", 64)
	}
	for says, file := range map[string][]byte{
		"limit is 16 TiB":         withShape("10000000, 1000000"),
		"needs 10000000000 bytes": withShape("50000, 50000"),
		"4294967296×4294967296":   withShape("4294967296, 4294967296"),
		"negative":                withShape("-1, -4"),
		"header is damaged":       []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff{"),
		"save the file again":     fileWithHeader("{'shape': (3,), 'descr': '<f4', }", 12),
		"version 9":               []byte("\x93NUMPY\x09\x00\x00\x00"),
		"not a .npy":              []byte("version https://git-lfs"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readNPY(file)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), says) || allocated > 1<<20 {
			t.Errorf("want %q; got %v, after allocating %d bytes", says, err, allocated)
		}
	}
}

func FuzzNPY(f *testing.F) {
	f.Add(fileOf(Of([]complex64{1, 2i})))
	f.Add(fileWithHeader("{'descr': '>f2', 'fortran_order': True, 'shape': (2, 3, 4), }", 48))
	f.Fuzz(func(t *testing.T, file []byte) {
		a, err := readNPY(file)
		if err != nil {
			return
		}
		if again, err := readNPY(fileOf(a)); err != nil || again.SHA256() != a.SHA256() {
			t.Errorf("%v did not survive saving: %v", a.Layout, err)
		}
	})
}

// BenchmarkNPY sets .npy files beside plain ones of the same size.
func BenchmarkNPY(b *testing.B) {
	a, path := Of(slices.Repeat([]float32{1}, 4096*4096), 4096, 4096), filepath.Join(b.TempDir(), "a.npy")
	run := func(name string, work func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(a.Bytes()))
			for b.Loop() {
				if err := work(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	if err := a.Save(path); err != nil {
		b.Fatal(err)
	}
	run("read/plain", func() error { _, err := os.ReadFile(path); return err })
	run("read/npy", func() error { _, err := Load(path); return err })
	run("write/plain", func() error { return os.WriteFile(path, a.Data, 0o644) })
	run("write/npy", func() error { return a.Save(path) })
}
