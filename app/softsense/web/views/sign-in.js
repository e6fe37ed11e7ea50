// Shown in place of any view that the server refuses for want of a key. The URL stays that of the view.

import { session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, form, input } from "../lib/forms.js";
import { reload } from "../lib/router.js";
import { hint, problem } from "../lib/widgets.js";

export function signIn(page) {
  const key = input("key", { type: "password", required: true, pattern: " *[!-~]+ *" });
  const submit = () => {
    session.setKey(key.value.trim());
    reload();
  };
  page.show(
    "Sign in",
    h(
      "section.card.narrow",
      h("h1", "Sign in"),
      session.key() ? problem(new Error(session.refusal)) : hint("This server needs an API key."),
      form("Sign in", submit, field("API key", key, "It is kept until you sign out or close this tab.")),
    ),
  );
  key.focus();
}
