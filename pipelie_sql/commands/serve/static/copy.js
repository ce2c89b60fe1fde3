// Browsers offer the clipboard on loopback and over HTTPS. Elsewhere a click selects the SQL.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-sql]") : []) {
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    button.textContent = await navigator.clipboard
      .writeText(JSON.parse(button.dataset.sql))
      .then(() => "Copied", () => "Not allowed");
    setTimeout(() => (button.textContent = label), 1500);
  });
}
