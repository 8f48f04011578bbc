// How each client is pointed at the scripted model, with its telemetry and updates off.
// All the rest of its set-up comes from docs/clients.md.

export const clients = {
  "Claude Code": {
    ask: "claude -p 'Go on.'",
    own: ["Read", "Edit", "Write", "Bash"],
    variables: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "scripted",
      // It defers tools only at Anthropic's own address, unless told to.
      ENABLE_TOOL_SEARCH: "true",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
    }),
  },
  Codex: {
    ask: "codex exec 'Go on.'",
    own: ["exec_command", "write_stdin", "view_image"],
    variables: () => ({}),
    files: (url) => ({
      "~/.codex/config.toml": `model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses" }\n`,
    }),
  },
  "Gemini CLI": {
    ask: "gemini -p 'Go on.'",
    own: ["read_file", "grep_search", "glob", "replace", "write_file", "run_shell_command"],
    variables: (url) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "scripted",
      GEMINI_MODEL: "gemini-3-pro-preview",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    files: () => ({
      "~/.gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false },
      }),
    }),
  },
  OpenCode: {
    ask: "opencode run 'Go on.'",
    own: ["read", "edit", "write", "bash", "grep", "glob"],
    variables: (url) => ({
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: "anthropic/claude-sonnet-4-5",
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: "scripted" } } },
        share: "disabled",
      }),
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      npm_config_offline: "true",
    }),
  },
};
