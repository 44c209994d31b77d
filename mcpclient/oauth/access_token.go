package oauth

// AccessToken returns the token in use, for a program that sends it by other means.
// Until a server has asked for one it is empty, and the error is that of the latest attempt to get it.
func (t *Transport) AccessToken() (string, error) {
	latest := t.latest.Load()
	if latest.grant == nil {
		return "", latest.err
	}
	return latest.grant.token.AccessToken, nil
}
