# All that can fail for want of a file or a mirror, while the node still runs.
- name: Look for Java and logrotate
  ansible.builtin.command: sh -c 'test -e /usr/bin/java && test -e /usr/sbin/logrotate'
  register: keelson_needs
  changed_when: false
  failed_when: false
  check_mode: false

- name: Install them
  ansible.builtin.apt: {name: [default-jre-headless, logrotate], update_cache: true}
  when: keelson_needs.rc != 0

- name: Copy the package
  ansible.builtin.copy: {src: "{{ keelson_package }}", dest: /var/cache/keelson.deb, mode: "0644"}
