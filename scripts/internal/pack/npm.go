package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	_ "embed"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

//go:embed launcher.cjs
var launcher []byte

// manifest is a package.json.
type manifest struct {
	Name                 string            `json:"name"`
	Version              string            `json:"version"`
	Description          string            `json:"description"`
	License              string            `json:"license"`
	Repository           string            `json:"repository"`
	Bin                  map[string]string `json:"bin,omitzero"`
	OptionalDependencies map[string]string `json:"optionalDependencies,omitzero"`
	OS                   []string          `json:"os,omitzero"`
	CPU                  []string          `json:"cpu,omitzero"`
	// PreferUnplugged keeps Yarn from leaving the binary in a zip file.
	PreferUnplugged bool `json:"preferUnplugged,omitzero"`
}

func (p platform) npmName() string { return name + "-" + p.npmOS + "-" + p.npmCPU }

// npmVersion has no build metadata, which npm drops as it publishes.
func (r release) npmVersion() string {
	version, _, _ := strings.Cut(r.version, "+")
	return version
}

func (r release) writeNPMBinary(p platform, binary []byte) error {
	return r.writeTarball(manifest{Name: p.npmName(), OS: []string{p.npmOS}, CPU: []string{p.npmCPU}, PreferUnplugged: true}, file{p.executable(), 0o755, binary})
}

// writeNPMLauncher writes the package that users name. Of its optional dependencies, npm installs the one that fits the machine.
func (r release) writeNPMLauncher(packed []platform) error {
	m := manifest{Name: name, Bin: map[string]string{name: "launcher.cjs"}, OptionalDependencies: map[string]string{}}
	for _, p := range packed {
		m.OptionalDependencies[p.npmName()] = r.npmVersion()
	}
	return r.writeTarball(m, file{"launcher.cjs", 0o755, launcher})
}

func (r release) writeTarball(m manifest, program file) error {
	m.Version, m.Description, m.License, m.Repository = r.npmVersion(), summary, "MIT", "git+"+repository+".git"
	text, err := json.Marshal(m, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, f := range []file{{"package.json", 0o644, text}, {"README.md", 0o644, []byte(readme)}, {"LICENSE", 0o644, r.license}, program} {
		if err := archive.WriteHeader(&tar.Header{Name: "package/" + f.path, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: fixedTime}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	if err := errors.Join(archive.Close(), zipped.Close()); err != nil {
		return err
	}
	return write(m.Name+"-"+m.Version+".tgz", out.Bytes())
}

// fixedTime makes the archives reproducible. A zip file can hold none before 1980.
var fixedTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
