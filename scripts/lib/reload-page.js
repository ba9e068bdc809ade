
// scripts/dev appends this to the site's script. It reloads the page once the server has a new one.
/* global fetch, location, setInterval, URL */
setInterval(async () => {
  const ownAddress = new URL(import.meta.url).pathname;
  try {
    const reply = await fetch('/sign-in');
    if (reply.ok && !(await reply.text()).includes(ownAddress)) location.reload();
  } catch {
    // The server is starting again.
  }
}, 500);
