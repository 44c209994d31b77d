package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
)

var (
	semver     = regexp.MustCompile(`^([\d.]+)(?:-([^+]+))?(?:\+(.+))?$`)
	preRelease = regexp.MustCompile(`^(?:(a)lpha|(b)eta|(rc))\.?(\d*)$`)
	separators = regexp.MustCompile(`[^a-z\d]+`)
)

// wheelVersion writes a semantic version as PEP 440 has it. A pre-release that it has no word for becomes a labelled dev release.
func wheelVersion(version string) string {
	parts := semver.FindStringSubmatch(strings.ToLower(version))
	public, label := parts[1], parts[3]
	if pre := preRelease.FindStringSubmatch(parts[2]); pre != nil {
		public += pre[1] + pre[2] + pre[3] + cmp.Or(pre[4], "0")
	} else if parts[2] != "" {
		public, label = public+".dev0", parts[2]+"."+label
	}
	return strings.TrimSuffix(public+"+"+strings.Trim(separators.ReplaceAllString(label, "."), "."), "+")
}

// writeWheel has the binary as a script, which an installer puts on the PATH as it is: no Python runs in between.
func (r release) writeWheel(p platform, binary []byte) error {
	version := wheelVersion(r.version)
	stem := strings.ReplaceAll(name, "-", "_") + "-" + version
	info := stem + ".dist-info/"
	const tag = "\nTag: py3-none-"
	wheel := "Wheel-Version: 1.0\nGenerator: " + name + "\nRoot-Is-Purelib: false" + tag + strings.ReplaceAll(p.wheelTag, ".", tag) + "\n"
	metadata := fmt.Sprintf("Metadata-Version: 2.4\nName: %s\nVersion: %s\nSummary: %s\nLicense-Expression: MIT\nLicense-File: LICENSE\n"+
		"Project-URL: Source, %s\nDescription-Content-Type: text/markdown\n\n%s", name, version, summary, repository, readme)
	files := []file{
		{stem + ".data/scripts/" + p.executable(), 0o755, binary},
		{info + "licenses/LICENSE", 0o644, r.license}, {info + "METADATA", 0o644, []byte(metadata)}, {info + "WHEEL", 0o644, []byte(wheel)},
	}
	var record []byte
	for _, f := range files {
		sum := sha256.Sum256(f.data)
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", f.path, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.data))
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range append(files, file{info + "RECORD", 0o644, append(record, info+"RECORD,,\n"...)}) {
		header := &zip.FileHeader{Name: f.path, Method: zip.Deflate, Modified: fixedTime}
		header.SetMode(f.mode)
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.data); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return write(stem+"-py3-none-"+p.wheelTag+".whl", out.Bytes())
}
